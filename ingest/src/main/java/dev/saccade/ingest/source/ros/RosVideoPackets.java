package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.video.DisplayOrder;
import dev.saccade.ingest.source.video.PacketParser;
import dev.saccade.ingest.source.video.PacketThinner;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a ROS topic's video undecoded. As in a video file, packets stay in decoding order and are numbered and
 * selected in display order; but here each keeps the times of its own message.
 */
final class RosVideoPackets implements RosVideo.Output {
    /** No real frame waits for its number behind this many others. */
    private static final int MAX_QUEUED = 128;

    private final CameraSpec camera;
    private final VideoCodec codec;
    private final boolean live;
    private final Consumer<SourceFrame> frames;
    private final DisplayOrder<Queued> order;
    private final PacketThinner thinner = new PacketThinner();
    /** In decoding order. */
    private final Deque<Queued> queue = new ArrayDeque<>();
    /** Times in display order. The next packet to leave takes the oldest, so that packets are paced evenly. */
    private final Deque<Long> dueNs = new ArrayDeque<>();

    private boolean started;

    private static final class Queued {
        final RosVideo.Packet packet;
        /** Null until its place in display order is known. A leading frame never has one. */
        FrameSelector.@Nullable Choice choice;

        Queued(RosVideo.Packet packet) {
            this.packet = packet;
        }

        boolean isPlaced() {
            return choice != null || packet.leading();
        }
    }

    RosVideoPackets(CameraSpec camera, VideoCodec codec, boolean live, Consumer<SourceFrame> frames) {
        this.camera = camera;
        this.codec = codec;
        this.live = live;
        this.frames = frames;
        // Looking far ahead puts a recording in order whatever it declares.
        order = new DisplayOrder<>(live ? 0 : StreamFormat.MAX_REORDER_DEPTH, this::place);
    }

    @Override
    public void add(RosVideo.Packet packet) {
        if (!started) {
            started = true;
            order.expectDepth(
                    StreamDecoder.declaredReorderDepth(codec, packet.parsed().data()));
        }
        Queued queued = new Queued(packet);
        queue.add(queued);
        if (!packet.leading()) {
            order.add(queued, packet.parsed());
        }
        if (queue.size() > MAX_QUEUED) {
            order.restart();
        }
        passPlaced();
    }

    @Override
    public void finish() {
        order.restart();
        passPlaced();
    }

    /** With B-frames, the next packet may yet be shown before those that are held. */
    @Override
    public void pause() {
        if (order.reorderDepth() == 0 && !queue.isEmpty()) {
            finish();
        }
    }

    private void place(Queued frame) {
        long timeNs = frame.packet.origin().timeNs();
        frame.choice = camera.selector().next(timeNs, frame.packet.origin().receivedNs());
        dueNs.add(timeNs);
    }

    private void passPlaced() {
        while (!queue.isEmpty() && queue.element().isPlaced()) {
            Queued queued = queue.remove();
            thinner.add(toFrame(queued), queued.packet.parsed(), !live || order.reorderDepth() == 0);
        }
        for (SourceFrame frame = thinner.poll(); frame != null; frame = thinner.poll()) {
            frames.accept(frame);
        }
    }

    private SourceFrame toFrame(Queued queued) {
        FrameSelector.Choice choice = queued.choice;
        PacketParser.Parsed parsed = queued.packet.parsed();
        VideoPacket video = new VideoPacket(
                codec,
                parsed.data(),
                parsed.keyFrame(),
                null,
                choice == null || !choice.selected(),
                StreamFormat.NONE.withReorderDepth(order.reorderDepth()));
        RosOrigin origin = queued.packet.origin();
        return choice == null
                ? origin.packetFrame(camera.id(), video, camera.selector().nextNumber(), null)
                : origin.packetFrame(camera.id(), video, choice.number(), dueNs.remove());
    }
}
