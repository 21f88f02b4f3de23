package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.av_stream_get_parser;

import dev.saccade.media.video.FfmpegLog;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.bytedeco.ffmpeg.avcodec.AVCodecParserContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;

/**
 * Makes {@code AV_PKT_FLAG_CORRUPT} on a {@link Demuxer}'s video packets mean one thing: data were lost within this
 * packet, or just after it. FFmpeg does not set the flag for lost RTP packets, and in MPEG-TS sets it a packet early,
 * and also where two whole files are joined.
 */
final class PacketLosses implements AutoCloseable {
    /**
     * FFmpeg's only report of a gap in RTP's sequence numbers. It looks for gaps only if it may reorder packets, and never
     * just after number 0, which it takes for the stream's start.
     */
    private static final String RTP_GAP = "RTP: missed ";
    /** Its report that it has thrown away a packet whose number is below that of one before it. */
    private static final String RTP_LATE = "RTP: dropping old packet";
    /** More packets than a network delays or repeats in a row. */
    private static final int MAX_LATE_PACKETS = 32;
    /** A stream that gives no frames cannot fill the memory with its gaps. */
    private static final int MAX_GAPS = 1024;

    private final AVFormatContext format;
    private final Runnable abortCall;
    /** By stream, where the frames that were being put together at a gap start, in bytes of all the stream's frames. */
    private final Map<Integer, NavigableSet<Long>> gaps = new HashMap<>();
    /** The other streams whose last packet so far is flagged. */
    private final BitSet endsFlagged = new BitSet();

    private final AVPacket next = av_packet_alloc();
    private boolean hasNext;
    private long bytesRead;
    private boolean lastWasFlagged;
    private boolean sawLoss;
    /** In the latest call of FFmpeg. */
    private int latePackets;

    /** {@code abortCall} ends the call of FFmpeg that this thread is in, once {@link #sequenceWentBack}. */
    PacketLosses(AVFormatContext format, Runnable abortCall) {
        this.format = format;
        this.abortCall = abortCall;
    }

    /** Makes a call of FFmpeg that may receive RTP packets. Their frames may be handed out much later. */
    int watch(IntSupplier call) {
        latePackets = 0;
        return FfmpegLog.withListener(this::noteMessage, call);
    }

    /**
     * Whether RTP's sequence numbers have jumped back, as when the camera behind a relay restarts. FFmpeg then throws
     * away every packet until they are back where they were, which can take minutes.
     */
    boolean sequenceWentBack() {
        return latePackets > MAX_LATE_PACKETS;
    }

    private void noteMessage(String message) {
        if (message.contains(RTP_LATE) && ++latePackets > MAX_LATE_PACKETS) {
            abortCall.run();
        }
        for (int index = 0; message.contains(RTP_GAP) && index < format.nb_streams(); index++) {
            AVCodecParserContext parser = av_stream_get_parser(format.streams(index));
            NavigableSet<Long> starts = gaps.computeIfAbsent(index, unused -> new TreeSet<>());
            if (parser != null && starts.size() < MAX_GAPS) {
                // The parser counts from the first packet's place in its file, which for RTP is -1.
                starts.add(Math.max(0, parser.next_frame_offset() + 1));
            }
        }
    }

    /** Takes the video's next packet from {@code packets}, and corrects its flag. Both return false at the end. */
    boolean read(Predicate<AVPacket> packets, AVPacket packet) {
        if (hasNext) {
            av_packet_unref(packet);
            av_packet_move_ref(packet, next);
            hasNext = false;
        } else if (!packets.test(packet)) {
            sawLoss |= lastWasFlagged;
            return false;
        }
        // Segments arrive whole or not at all, and those that were muxed apart are flagged where they join.
        boolean flagged = isFlagged(packet) && !isFormat("hls");
        // A frame of MPEG-TS, which RTSP may carry too, ends where the next starts, and gets the flags of that one's
        // data.
        boolean transportStream = isFormat("mpegts") || isFormat("rtsp");
        boolean lost = transportStream ? lastWasFlagged : flagged;
        lastWasFlagged = transportStream && flagged;
        if (lost) {
            hasNext = packets.test(next);
            // MPEG-TS's counters jump where files are joined. If data are missing there, the decoder has to notice.
            lost = !(transportStream && hasNext && (next.flags() & AV_PKT_FLAG_KEY) != 0);
            sawLoss |= lost;
            if (!hasNext) {
                // It is the stump of a file that was cut short.
                return false;
            }
        }
        lost |= takeGaps(packet);
        packet.flags(lost ? packet.flags() | AV_PKT_FLAG_CORRUPT : packet.flags() & ~AV_PKT_FLAG_CORRUPT);
        return true;
    }

    /** Notes a packet of sound or the like, in which a file may have been cut short. */
    void noteOtherStream(AVPacket packet) {
        endsFlagged.set(packet.stream_index(), isFlagged(packet) && !isFormat("hls"));
    }

    private static boolean isFlagged(AVPacket packet) {
        return (packet.flags() & AV_PKT_FLAG_CORRUPT) != 0;
    }

    private boolean isFormat(String name) {
        return format.iformat().name().getString().equals(name);
    }

    /** Passes a packet's bytes, and says whether an RTP gap fell among them. */
    private boolean takeGaps(AVPacket packet) {
        bytesRead += packet.size();
        NavigableSet<Long> starts = gaps.get(packet.stream_index());
        return starts != null && starts.headSet(bytesRead).removeIf(start -> true);
    }

    /** Whether the container has shown that some of the video is missing, or that it was cut short. */
    boolean sawLoss() {
        return sawLoss || !endsFlagged.isEmpty();
    }

    @Override
    public void close() {
        av_packet_free(next);
    }
}
