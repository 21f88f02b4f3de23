package dev.saccade.ingest.source.video;

import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.H265HoleCheck;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Makes source frames of a stream's packets. They stay in decoding order, but are numbered, timed and selected in
 * display order, so with B-frames each waits here until its place is known.
 */
public final class PacketQueue {
    /** No real frame waits for its place behind this many others. */
    private static final int MAX_QUEUED = 128;

    private final FrameSelector selector;
    private final VideoCodec codec;
    private final StreamFormat format;
    private final boolean live;
    private final boolean evenPace;
    private final DisplayOrder<Queued> order;
    private final PacketThinner thinner = new PacketThinner();
    /** In decoding order. */
    private final Deque<Queued> queue = new ArrayDeque<>();
    /** Capture times in display order. The next packet to leave takes the oldest, so that packets are paced evenly. */
    private final Deque<Long> dueNs = new ArrayDeque<>();
    /** The unreadable packets that have no number yet. They have no picture order count, so their timestamps place them. */
    private final Queue<Queued> unreadable =
            new PriorityQueue<>(Comparator.comparingLong(queued -> queued.packet.timestamp()));

    /** The longest that the queue has had to be, if it is kept so. */
    private int minLength;

    private boolean sawKeyFrame;

    /** A packet, with what only its source knows. */
    public interface Packet {
        PacketParser.Parsed parsed();

        /** When it is shown, in any unit. {@code Long.MIN_VALUE} if that is unknown. */
        long timestamp();

        /** Whether it is no frame of the video, and is there only because others may refer to it. */
        boolean hidden();

        /** Whether some of its data were lost. */
        boolean incomplete();

        /** Gives it the next number and its time. Called in display order, for all but the hidden. */
        FrameSelector.Timed place();

        /** Called in decoding order. The times are null for a hidden packet. */
        SourceFrame toFrame(VideoPacket video, long number, @Nullable Long captureNs, @Nullable Long dueNs);
    }

    private static final class Queued {
        final Packet packet;
        FrameSelector.@Nullable Timed timed;

        Queued(Packet packet) {
            this.packet = packet;
        }

        boolean isPlaced() {
            return packet.hidden() || timed != null;
        }
    }

    /**
     * Starts with no packets.
     *
     * @param format as the container states it
     * @param evenPace whether to keep the queue as long as it has ever had to be, so that packets leave as evenly as
     *     they came, and not as soon as they can
     */
    public PacketQueue(FrameSelector selector, VideoCodec codec, StreamFormat format, boolean live, boolean evenPace) {
        this.selector = selector;
        this.codec = codec;
        this.format = format;
        this.live = live;
        this.evenPace = evenPace;
        // Looking far ahead costs a recording nothing, and puts it in order whatever it declares.
        order = new DisplayOrder<>(live ? 0 : StreamFormat.MAX_REORDER_DEPTH, queued -> {
            placeUnreadable(queued.packet.timestamp());
            place(queued);
        });
        order.expectDepth(format.reorderDepth());
    }

    /** Takes the reorder depth from a key frame, for a stream whose container may not state it. */
    public void expectDepthOf(PacketParser.Parsed keyFrame) {
        order.expectDepth(StreamDecoder.declaredReorderDepth(codec, keyFrame.data()));
    }

    /** Takes the next packet in decoding order. */
    public void add(Packet packet) {
        Queued queued = new Queued(packet);
        queue.add(queued);
        PacketParser.Parsed parsed = packet.parsed();
        sawKeyFrame |= parsed.keyFrame();
        if (!packet.hidden() && parsed.isReadable()) {
            order.add(queued, parsed);
        } else if (!packet.hidden()) {
            unreadable.add(queued);
        }
        if (!sawKeyFrame || (packet.hidden() && parsed.idr())) {
            // Before its first key frame, a stream's picture order counts cannot be read.
            order.restart();
        }
        if (queue.size() > MAX_QUEUED) {
            flush();
        } else {
            passPlaced();
        }
    }

    /** Places and passes on every packet, without waiting for more. */
    public void flush() {
        order.restart();
        placeUnreadable(Long.MAX_VALUE);
        minLength = 0;
        passPlaced();
    }

    /** The same, unless the stream has B-frames: then the next packet may yet be shown before those that are held. */
    public void flushIfInOrder() {
        if (order.reorderDepth() == 0 && !queue.isEmpty()) {
            flush();
        }
    }

    /** The next frame to publish, if there is one yet. */
    public @Nullable SourceFrame poll() {
        SourceFrame frame = thinner.poll();
        if (frame == null) {
            return null;
        }
        VideoPacket video = Objects.requireNonNull(frame.packet());
        return hasUnreportedHole(video) ? frame.withPacket(video.asIncomplete()) : frame;
    }

    /**
     * A recording made from a camera that lost packets no longer shows where, and a hole in a key frame is the worst. A
     * live stream shows its losses, but FFmpeg overlooks some at its very start. The check is slow, so it comes after
     * the thinning.
     */
    private boolean hasUnreportedHole(VideoPacket video) {
        return codec == VideoCodec.H265
                && (!live || Objects.equals(video.sequence(), 0L))
                && !video.incomplete()
                && video.canStartDecoding()
                && video.accessUnit().isRandomAccessPoint()
                && H265HoleCheck.hasHole(video.data());
    }

    private void placeUnreadable(long upToTimestamp) {
        while (!unreadable.isEmpty() && unreadable.element().packet.timestamp() <= upToTimestamp) {
            place(unreadable.remove());
        }
    }

    private void place(Queued queued) {
        queued.timed = queued.packet.place();
        dueNs.add(queued.timed.captureNs());
    }

    private void passPlaced() {
        while (queue.size() > minLength && queue.element().isPlaced()) {
            pass(queue.remove());
        }
        if (evenPace) {
            minLength = Math.max(minLength, queue.size());
        }
    }

    private void pass(Queued queued) {
        Packet packet = queued.packet;
        FrameSelector.Timed timed = queued.timed;
        VideoPacket video = new VideoPacket(
                codec,
                packet.parsed().data(),
                packet.parsed().keyFrame(),
                null,
                timed == null || !timed.choice().selected(),
                packet.incomplete(),
                format.withReorderDepth(order.reorderDepth()));
        SourceFrame frame = timed == null
                ? packet.toFrame(video, selector.nextNumber(), null, null)
                : packet.toFrame(video, timed.choice().number(), timed.captureNs(), dueNs.remove());
        thinner.add(frame, packet.parsed(), !live || order.reorderDepth() == 0);
    }
}
