package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.AV_NOPTS_VALUE;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.H265HoleCheck;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.jspecify.annotations.Nullable;

/**
 * A recording, or one connection to a camera, as its own H.264 or H.265 packets. They stay in decoding order, but are
 * numbered, timed and selected in display order, so with B-frames each waits until its place is known.
 */
final class PacketSource implements Source {
    /** No real frame waits for its place behind this many others. */
    private static final int MAX_QUEUED = 128;

    /**
     * Two minutes at 30 frames a second. After a restart or a loss, a reader of the topic has to go back to the last
     * key frame or wait for the next, so a camera with fewer is better decoded here.
     */
    private static final int MAX_LIVE_KEY_FRAME_INTERVAL = 3600;

    private final CameraSpec camera;
    private final VideoCodec codec;
    private final PacketParser parser;
    private final AVPacket packet;
    private final VideoInput input;
    private final DisplayOrder<Queued> order;
    private final PacketThinner thinner = new PacketThinner();
    /** In decoding order. */
    private final Deque<Queued> queue = new ArrayDeque<>();
    /** When each packet came. The next frame in display order takes the oldest, so that capture times rise. */
    private final Deque<Arrival> arrivals = new ArrayDeque<>();
    /** Capture times in display order. The next packet to leave takes the oldest, so that packets are paced evenly. */
    private final Deque<Long> dueNs = new ArrayDeque<>();
    /** The unreadable packets that have no number yet. They have no picture order count, so their timestamps place them. */
    private final Queue<Queued> unreadable = new PriorityQueue<>(Comparator.comparingLong(frame -> frame.timestamp));

    /** The longest that the queue has had to be. It is kept so, and packets then leave as evenly as they came. */
    private int queueLength;

    private boolean sawKeyFrame;
    private long packetsSinceKeyFrame;
    /** The first key frame's picture order count, for as long as frames that are shown before it may follow. */
    private long firstPictureOrder = Long.MIN_VALUE;

    private int undecodable;
    private boolean ended;
    private @Nullable SourceException failure;

    private record Arrival(long decodeTimestamp, long wallClockNs) {}

    private static final class Queued {
        final PacketParser.Parsed parsed;
        final long timestamp;
        /** Whether it is no frame of the video, and is there only because others may refer to it. */
        final boolean hidden;

        final boolean incomplete;
        VideoInput.@Nullable Timed timed;

        Queued(PacketParser.Parsed parsed, long timestamp, boolean hidden, boolean incomplete) {
            this.parsed = parsed;
            this.timestamp = timestamp;
            this.hidden = hidden;
            this.incomplete = incomplete;
        }

        boolean isPlaced() {
            return hidden || timed != null;
        }
    }

    /** Takes over the demuxer, unless it throws. {@code name} is what messages call a recording. */
    PacketSource(CameraSpec camera, String name, Demuxer demuxer, VideoCodec codec) {
        this.camera = camera;
        this.codec = codec;
        parser = new PacketParser(codec, demuxer.stream().codecpar());
        packet = av_packet_alloc();
        input = new VideoInput(camera, name, demuxer);
        if (!input.isLive()) {
            // A recording's frames before its first key frame are rejected anyway, so a false start loses nothing.
            parser.expectRefresh();
        }
        // Looking far ahead costs a recording nothing, and puts it in order whatever it declares.
        order = new DisplayOrder<>(input.isLive() ? 0 : StreamFormat.MAX_REORDER_DEPTH, this::place);
        order.expectDepth(input.format().reorderDepth());
    }

    @Override
    public @Nullable SourceFrame next() {
        SourceFrame frame;
        while ((frame = thinner.poll()) == null && !ended) {
            readPacket();
            if (ended || queue.size() > MAX_QUEUED) {
                order.restart();
                placeUnreadable(Long.MAX_VALUE);
                queueLength = 0;
            }
            while (queue.size() > queueLength && queue.element().isPlaced()) {
                pass(queue.remove());
            }
            queueLength = Math.max(queueLength, queue.size());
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
            enqueue(parsed.get(), timestamp, arrival, cutByEditList, incomplete || hasUnreportedHole(parsed.get()));
        } else if ((!readable || incomplete) && (sawKeyFrame || !input.isLive())) {
            // It is published with no data, so that it is rejected under its own number and later frames keep theirs.
            undecodable++;
            Queued queued = new Queued(PacketParser.Parsed.UNREADABLE, timestamp, cutByEditList, true);
            queue.add(queued);
            if (!queued.hidden) {
                arrivals.add(arrival);
                unreadable.add(queued);
            }
        }
    }

    /**
     * A recording made from a camera that lost packets no longer shows where, and a hole in a key frame is the worst. A
     * live stream shows its losses, but FFmpeg overlooks some at its very start.
     */
    private boolean hasUnreportedHole(PacketParser.Parsed frame) {
        return codec == VideoCodec.H265
                && !(input.isLive() && sawKeyFrame)
                && frame.keyFrame()
                && AccessUnit.of(codec, frame.data()).isRandomAccessPoint()
                && H265HoleCheck.hasHole(frame.data());
    }

    private void enqueue(
            PacketParser.Parsed parsed, long timestamp, Arrival arrival, boolean cutByEditList, boolean incomplete) {
        packetsSinceKeyFrame = parsed.keyFrame() && !parsed.inexactStart() ? 0 : packetsSinceKeyFrame + 1;
        if (input.isLive()
                && camera.format() == FrameFormat.AUTO
                && packetsSinceKeyFrame > MAX_LIVE_KEY_FRAME_INTERVAL) {
            camera.switchToJpeg();
            failure = new SourceException("it has sent no key frame in " + MAX_LIVE_KEY_FRAME_INTERVAL
                    + " frames, so it will be published as JPEG");
            ended = true;
        }
        if (parsed.keyFrame()) {
            firstPictureOrder = sawKeyFrame || parsed.idr() ? Long.MIN_VALUE : parsed.pictureOrder();
            if (!sawKeyFrame) {
                startAtKeyFrame(parsed);
            }
        } else if (!sawKeyFrame && input.isLive()) {
            // A camera is joined at any moment, and its video starts at the next key frame.
            return;
        }
        // A frame that is shown before the first key frame refers to frames that the source does not have.
        boolean leading = !parsed.mayRestartOrder() && parsed.pictureOrder() < firstPictureOrder;
        if (!leading && !parsed.keyFrame()) {
            firstPictureOrder = Long.MIN_VALUE;
        }
        Queued queued = new Queued(parsed, timestamp, cutByEditList || leading, incomplete);
        queue.add(queued);
        if (!queued.hidden) {
            arrivals.add(arrival);
            order.add(queued, parsed);
        }
        if (!sawKeyFrame || (queued.hidden && parsed.idr())) {
            // Before its first key frame, a stream's picture order counts cannot be read.
            order.restart();
        }
    }

    private void startAtKeyFrame(PacketParser.Parsed keyFrame) {
        sawKeyFrame = true;
        if (input.isLive()) {
            // A live stream is probed so briefly that FFmpeg may not have seen a key frame.
            order.expectDepth(StreamDecoder.declaredReorderDepth(codec, keyFrame.data()));
        }
    }

    private void place(Queued frame) {
        placeUnreadable(frame.timestamp);
        number(frame);
    }

    /** {@code AV_NOPTS_VALUE} is the lowest timestamp, so a packet that has none is placed at once. */
    private void placeUnreadable(long upToTimestamp) {
        while (!unreadable.isEmpty() && unreadable.element().timestamp <= upToTimestamp) {
            number(unreadable.remove());
        }
    }

    private void number(Queued frame) {
        Arrival arrival = arrivals.remove();
        // AVI has only decoding times.
        long timestamp = frame.timestamp == AV_NOPTS_VALUE ? arrival.decodeTimestamp() : frame.timestamp;
        VideoInput.Timed timed = frame.parsed.data().length == 0
                ? input.nextLostFrame(timestamp, arrival.wallClockNs())
                : input.nextFrame(timestamp, arrival.wallClockNs());
        frame.timed = timed;
        dueNs.add(timed.captureNs());
    }

    private void pass(Queued queued) {
        VideoInput.Timed timed = queued.timed;
        StreamFormat format = input.format().withReorderDepth(order.reorderDepth());
        boolean decodeOnly = timed == null || !timed.choice().selected();
        VideoPacket video = new VideoPacket(
                codec, queued.parsed.data(), queued.parsed.keyFrame(), null, decodeOnly, queued.incomplete, format);
        SourceFrame frame = timed == null
                ? SourceFrame.ofPacket(
                        camera.id(), video, null, camera.selector().nextNumber(), null)
                : SourceFrame.ofPacket(
                        camera.id(), video, timed.captureNs(), timed.choice().number(), dueNs.remove());
        thinner.add(frame, queued.parsed, !input.isLive() || order.reorderDepth() == 0);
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
