package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.AV_NOPTS_VALUE;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.jspecify.annotations.Nullable;

/** A recording, or one connection to a camera, as its own H.264 or H.265 packets. */
final class PacketSource implements Source {
    /**
     * Two minutes at 30 frames a second. After a restart or a loss, a reader of the topic has to go back to the last
     * key frame or wait for the next, so a camera with fewer is better decoded here.
     */
    private static final int MAX_LIVE_KEY_FRAME_INTERVAL = 3600;

    private final CameraSpec camera;
    private final PacketParser parser;
    private final AVPacket packet;
    private final VideoInput input;
    private final PacketQueue queue;
    /** When each packet came. The next frame in display order takes the oldest, so that capture times rise. */
    private final Deque<Arrival> arrivals = new ArrayDeque<>();

    private boolean sawKeyFrame;
    private long packetsSinceKeyFrame;
    private int undecodable;
    private boolean ended;
    private @Nullable SourceException failure;

    private record Arrival(long decodeTimestamp, long wallClockNs) {}

    private record Demuxed(
            PacketSource source, PacketParser.Parsed parsed, long timestamp, boolean hidden, boolean incomplete)
            implements PacketQueue.Packet {
        @Override
        public FrameSelector.Timed place() {
            Arrival arrival = source.arrivals.remove();
            // AVI has only decoding times.
            long shown = timestamp == AV_NOPTS_VALUE ? arrival.decodeTimestamp() : timestamp;
            return parsed.isReadable()
                    ? source.input.nextFrame(shown, arrival.wallClockNs())
                    : source.input.nextLostFrame(shown, arrival.wallClockNs());
        }

        @Override
        public SourceFrame toFrame(VideoPacket video, long number, @Nullable Long captureNs, @Nullable Long dueNs) {
            return SourceFrame.ofPacket(source.camera.id(), video, captureNs, number, dueNs);
        }
    }

    /** Takes over the demuxer, unless it throws. {@code name} is what messages call a recording. */
    PacketSource(CameraSpec camera, String name, Demuxer demuxer, VideoCodec codec) {
        this.camera = camera;
        parser = new PacketParser(codec, demuxer.stream().codecpar());
        packet = av_packet_alloc();
        input = new VideoInput(camera, name, demuxer);
        if (!input.isLive()) {
            // A recording's frames before its first key frame are rejected anyway, so a false start loses nothing.
            parser.expectRefresh();
        }
        queue = new PacketQueue(camera.selector(), codec, input.format(), input.isLive(), /* evenPace= */ true);
    }

    @Override
    public @Nullable SourceFrame next() {
        SourceFrame frame;
        while ((frame = queue.poll()) == null && !ended) {
            readPacket();
            if (ended) {
                queue.flush();
            }
        }
        if (frame == null && failure != null) {
            throw failure;
        } else if (frame == null) {
            input.requireComplete(undecodable);
        }
        return frame;
    }

    private void readPacket() {
        try {
            ended = !input.read(packet);
        } catch (SourceException e) {
            // The packets that came before the failure are given first.
            failure = e;
            ended = true;
        }
        if (ended) {
            return;
        }
        Arrival arrival = new Arrival(packet.dts(), TimeSource.wallClockNs());
        long timestamp = packet.pts();
        boolean cutByEditList = (packet.flags() & AV_PKT_FLAG_DISCARD) != 0;
        boolean incomplete = (packet.flags() & AV_PKT_FLAG_CORRUPT) != 0;
        boolean readable = parser.convert(packet);
        Optional<PacketParser.Parsed> parsed = readable ? parser.parse(packet) : Optional.empty();
        if (parsed.isPresent()) {
            PacketParser.Parsed frame = parsed.get();
            noteKeyFrames(frame);
            // A camera is joined at any moment, and its video starts at the next key frame.
            if (sawKeyFrame || !input.isLive()) {
                enqueue(new Demuxed(this, frame, timestamp, cutByEditList || frame.leading(), incomplete), arrival);
            }
        } else if ((!readable || incomplete) && (sawKeyFrame || !input.isLive())) {
            // It is published with no data, so that it is rejected under its own number and later frames keep theirs.
            undecodable++;
            enqueue(new Demuxed(this, PacketParser.Parsed.UNREADABLE, timestamp, cutByEditList, true), arrival);
        }
    }

    private void enqueue(Demuxed demuxed, Arrival arrival) {
        if (!demuxed.hidden()) {
            arrivals.add(arrival);
        }
        queue.add(demuxed);
    }

    private void noteKeyFrames(PacketParser.Parsed parsed) {
        packetsSinceKeyFrame = parsed.keyFrame() && !parsed.inexactStart() ? 0 : packetsSinceKeyFrame + 1;
        if (input.isLive()
                && camera.format() == FrameFormat.AUTO
                && packetsSinceKeyFrame > MAX_LIVE_KEY_FRAME_INTERVAL) {
            camera.switchToJpeg();
            failure = new SourceException("it has sent no key frame in " + MAX_LIVE_KEY_FRAME_INTERVAL
                    + " frames, so it will be published as JPEG");
            ended = true;
        }
        if (parsed.keyFrame() && !sawKeyFrame && input.isLive()) {
            // A live stream is probed so briefly that FFmpeg may not have seen a key frame.
            queue.expectDepthOf(parsed);
        }
        sawKeyFrame |= parsed.keyFrame();
    }

    @Override
    public boolean isLive() {
        return input.isLive();
    }

    @Override
    public long expectedFrames() {
        return input.expectedFrames();
    }

    @Override
    public void close() {
        input.close();
        parser.close();
        av_packet_free(packet);
    }
}
