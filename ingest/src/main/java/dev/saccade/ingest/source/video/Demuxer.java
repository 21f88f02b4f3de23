package dev.saccade.ingest.source.video;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceException.Remedy;
import dev.saccade.media.video.Ffmpeg;
import dev.saccade.net.Causes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOInterruptCB;
import org.bytedeco.ffmpeg.avformat.AVInputFormat;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVRational;
import org.bytedeco.ffmpeg.global.avdevice;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the packets of one video stream with FFmpeg. Unlike JavaCV's grabber it takes no global lock, and tells an
 * error from the end.
 */
public final class Demuxer implements AutoCloseable {
    private static final ThreadLocal<Long> DEADLINE_NS = ThreadLocal.withInitial(() -> Long.MAX_VALUE);
    /**
     * FFmpeg polls this, on the calling thread, while it waits. JavaCPP has room for few callbacks, so all share one.
     */
    private static final AVIOInterruptCB.Callback_Pointer INTERRUPT = new AVIOInterruptCB.Callback_Pointer() {
        @Override
        public int call(Pointer unused) {
            return shouldStop() ? 1 : 0;
        }
    };
    /** A file's packets may end this much before the duration in its header, through rounding and edit lists. */
    private static final double DURATION_TOLERANCE_SECONDS = 0.5;
    /** A higher guess is the rate of the time base's ticks, from timestamps that hardly move. */
    private static final double MAX_FRAME_RATE = 10_000;

    private final DemuxerInput input;
    private final AVFormatContext format;
    private final AVStream stream;
    /** Packets that {@link #turnsOutToBeRecording} has read, and {@link #read} has not yet handed out. */
    private final Deque<AVPacket> readAhead = new ArrayDeque<>();

    private final PacketLosses losses;

    private boolean live;
    private boolean ended;
    private @Nullable SourceException endFailure;
    private double reachedSeconds;
    private double videoSeconds;

    /** Opens an input, and takes over its custom I/O. Every later wait for it is bounded by its timeout too. */
    public Demuxer(DemuxerInput input) {
        this.input = input;
        live = input.live();
        format = avformat_alloc_context();
        losses = new PacketLosses(format, () -> DEADLINE_NS.set(Long.MIN_VALUE));
        format.interrupt_callback().callback(INTERRUPT);
        if (input.io() != null) {
            input.io().attachTo(format);
        }
        try {
            open();
            stream = findVideo();
            if (isPastDeadline() && stream.start_time() == AV_NOPTS_VALUE && hasTimestamps()) {
                // FFmpeg is content with what the header says, although no frame has come.
                throw new SourceException(Causes.TIMEOUT);
            }
        } catch (SourceException e) {
            boolean silentOnceOpen = !format.isNull() && isPastDeadline();
            try {
                if (transferFailure() == null
                        && input.seekableBytes().filter(Mp4Index::isMissing).isPresent()) {
                    throw new SourceException(Mp4Index.MISSING);
                }
            } finally {
                close();
            }
            throw silentOnceOpen ? new SourceException(Causes.TIMEOUT, Remedy.OTHER_TRANSPORT) : e;
        }
    }

    private void open() {
        AVInputFormat forced = input.format() == null ? null : av_find_input_format(input.format());
        if (input.format() != null && forced == null) {
            // Local cameras are formats of libavdevice, which needs system libraries that nothing else does.
            avdevice.avdevice_register_all();
            forced = av_find_input_format(input.format());
        }
        AVDictionary options = new AVDictionary(null);
        input.options().forEach((name, value) -> av_dict_set(options, name, value, 0));
        restartDeadline();
        try (BytePointer url = new BytePointer(input.url(), UTF_8)) {
            // On failure FFmpeg frees the context, and sets the pointer to null.
            check(avformat_open_input(format, url, forced, options));
        } finally {
            av_dict_free(options);
        }
    }

    private AVStream findVideo() {
        restartDeadline();
        check(losses.watch(() -> avformat_find_stream_info(format, (PointerPointer<?>) null)));
        return input.track()
                .choose(format, live)
                .orElseThrow(
                        () -> new SourceException(Objects.requireNonNullElse(transferFailure(), "it holds no video")));
    }

    private void restartDeadline() {
        DEADLINE_NS.set(
                input.timeout() == null
                        ? Long.MAX_VALUE
                        : System.nanoTime() + input.timeout().toNanos());
    }

    private static boolean shouldStop() {
        return Thread.currentThread().isInterrupted() || isPastDeadline();
    }

    private static boolean isPastDeadline() {
        return System.nanoTime() > DEADLINE_NS.get();
    }

    AVStream stream() {
        return stream;
    }

    boolean isLive() {
        return live;
    }

    /** False for a file or a local camera. */
    boolean isRemote() {
        return input.io() != null || input.url().startsWith("rtsp:");
    }

    /** The longest wait between two segments, or zero if the stream does not come in segments. */
    Duration maxSegmentGap() {
        return input.maxSegmentGap();
    }

    /** False for MJPEG and other raw streams, whose timestamps FFmpeg makes up at 25 frames a second. */
    boolean hasTimestamps() {
        return (format.iformat().flags() & AVFMT_NOTIMESTAMPS) == 0;
    }

    /** When a packet is to be decoded, if the stream says. */
    @Nullable
    Long timestampNs(AVPacket packet) {
        long ticks = packet.dts() != AV_NOPTS_VALUE ? packet.dts() : packet.pts();
        return ticks == AV_NOPTS_VALUE ? null : Long.valueOf(Math.round(ticks * av_q2d(stream.time_base()) * 1e9));
    }

    /** Frames a second, as best FFmpeg can tell. */
    double frameRate() {
        try (AVRational guess = av_guess_frame_rate(format, stream, null)) {
            return guess.num() > 0 && guess.den() > 0 && av_q2d(guess) < MAX_FRAME_RATE ? av_q2d(guess) : 25;
        }
    }

    /**
     * Decides whether a stream of unknown length, opened as live, is a recording, and from then on reads it as one. It
     * is if its header gives a duration, or else if {@link LiveStreamDetector} says so. No packet is lost.
     *
     * @param fragmented whether the header's duration is only that of the first fragments
     * @param elapsedNs the time since the server began to answer
     * @param waitedNs how much of that was spent waiting for its bytes
     */
    public boolean turnsOutToBeRecording(boolean fragmented, LongSupplier elapsedNs, LongSupplier waitedNs) {
        boolean statesDuration = !fragmented
                && format.duration() > 0
                && format.duration_estimation_method() == AVFMT_DURATION_FROM_STREAM;
        live = !(statesDuration || arrivesLikeRecording(elapsedNs, waitedNs));
        return !live;
    }

    private boolean arrivesLikeRecording(LongSupplier elapsedNs, LongSupplier waitedNs) {
        LiveStreamDetector rate = new LiveStreamDetector();
        LiveStreamDetector.Verdict verdict = LiveStreamDetector.Verdict.UNDECIDED;
        while (verdict == LiveStreamDetector.Verdict.UNDECIDED) {
            AVPacket packet = av_packet_alloc();
            if (!demux(packet)) {
                av_packet_free(packet);
                return rate.atEnd(elapsedNs.getAsLong(), waitedNs.getAsLong()) == LiveStreamDetector.Verdict.RECORDING;
            }
            readAhead.add(packet);
            verdict = rate.add(
                    hasTimestamps() ? timestampNs(packet) : null,
                    packet.size(),
                    elapsedNs.getAsLong(),
                    waitedNs.getAsLong());
        }
        return verdict == LiveStreamDetector.Verdict.RECORDING;
    }

    /**
     * Reads the video's next packet, or returns false at the end. A live stream that fails throws; for a recording,
     * {@link #endedEarly} tells, after the decoder has given up its last frames. {@link PacketLosses} says what a
     * packet's flag for corruption means.
     */
    boolean read(AVPacket packet) {
        if (losses.read(next -> takeReadAhead(next) || demux(next), packet)) {
            return true;
        } else if (live && endFailure != null) {
            throw endFailure;
        }
        return false;
    }

    private boolean takeReadAhead(AVPacket packet) {
        AVPacket next = readAhead.poll();
        if (next == null) {
            return false;
        }
        av_packet_unref(packet);
        av_packet_move_ref(packet, next);
        av_packet_free(next);
        return true;
    }

    private boolean demux(AVPacket packet) {
        restartDeadline();
        while (!ended) {
            av_packet_unref(packet);
            // Custom I/O does not poll the interrupt callback, and a stream may go on with its sound alone.
            int result = shouldStop() ? AVERROR_EXIT : losses.watch(() -> av_read_frame(format, packet));
            if (result < 0) {
                ended = true;
                endFailure = result == AVERROR_EOF && transferFailure() == null ? null : failure(result);
                break;
            }
            if (packet.pts() != AV_NOPTS_VALUE) {
                reachedSeconds = Math.max(
                        reachedSeconds,
                        (packet.pts() + packet.duration())
                                * av_q2d(format.streams(packet.stream_index()).time_base()));
            }
            if (packet.stream_index() == stream.index()) {
                // The timestamps of a playlist's segments may each start from 0.
                videoSeconds += packet.duration() * av_q2d(stream.time_base());
                reachedSeconds = Math.max(reachedSeconds, videoSeconds);
                return true;
            }
            losses.noteOtherStream(packet);
        }
        return false;
    }

    /** Whether a recording that has been read to its end stopped before it should have. */
    boolean endedEarly() {
        if (endFailure != null) {
            return true;
        } else if ("hls".equals(input.format())) {
            // Every segment has arrived. Their timestamps may start again at any of them, and prove nothing.
            return false;
        }
        boolean stated = format.duration_estimation_method() == AVFMT_DURATION_FROM_STREAM && reachedSeconds > 0;
        return losses.sawLoss()
                || (stated
                        && (double) format.duration() / AV_TIME_BASE
                                > reachedSeconds + DURATION_TOLERANCE_SECONDS + 2 / frameRate());
    }

    /** Why bytes stopped coming over the network, or null if they did not. */
    @Nullable
    String transferFailure() {
        if (losses.sequenceWentBack()) {
            return "its RTP sequence numbers have jumped back";
        }
        String cause = input.io() == null ? null : input.io().failure();
        return cause == null && isPastDeadline() ? Causes.TIMEOUT : cause;
    }

    private void check(int result) {
        if (result < 0) {
            throw failure(result);
        }
    }

    private SourceException failure(int code) {
        String cause = transferFailure();
        if (cause != null) {
            return new SourceException(cause);
        }
        // FFmpeg gives RTSP's statuses the error codes of HTTP's.
        Integer status = Map.of(
                        AVERROR_HTTP_BAD_REQUEST, 400,
                        AVERROR_HTTP_UNAUTHORIZED, 401,
                        AVERROR_HTTP_FORBIDDEN, 403,
                        AVERROR_HTTP_NOT_FOUND, 404)
                .get(code);
        return status == null
                ? new SourceException(
                        Ffmpeg.errorText(code),
                        code == AVERROR_INVALIDDATA ? Remedy.OTHER_INTERPRETATION : Remedy.RETRY)
                : new SourceException(Causes.ofStatus(status), Remedy.OTHER_INTERPRETATION);
    }

    @Override
    public void close() {
        readAhead.forEach(packet -> av_packet_free(packet));
        losses.close();
        restartDeadline();
        avformat_close_input(format);
        if (input.io() != null) {
            input.io().close();
        }
    }
}
