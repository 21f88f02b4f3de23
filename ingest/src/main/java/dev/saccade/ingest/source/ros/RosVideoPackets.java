package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.video.PacketParser;
import dev.saccade.ingest.source.video.PacketQueue;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives a ROS topic's video undecoded. Each packet keeps the times of its own message. */
final class RosVideoPackets implements RosVideo.Output {
    private final CameraSpec camera;
    private final Consumer<SourceFrame> frames;
    private final PacketQueue queue;
    private boolean started;

    private record Message(CameraSpec camera, PacketParser.Parsed parsed, RosOrigin origin)
            implements PacketQueue.Packet {
        @Override
        public long timestamp() {
            return origin.timeNs();
        }

        @Override
        public boolean hidden() {
            return parsed.leading();
        }

        @Override
        public boolean incomplete() {
            return false;
        }

        @Override
        public FrameSelector.Timed place() {
            return new FrameSelector.Timed(
                    camera.selector().next(origin.timeNs(), origin.receivedNs()), origin.timeNs());
        }

        @Override
        public SourceFrame toFrame(VideoPacket video, long number, @Nullable Long captureNs, @Nullable Long dueNs) {
            return origin.packetFrame(camera.id(), video, number, dueNs);
        }
    }

    RosVideoPackets(CameraSpec camera, VideoCodec codec, boolean live, Consumer<SourceFrame> frames) {
        this.camera = camera;
        this.frames = frames;
        queue = new PacketQueue(camera.selector(), codec, StreamFormat.NONE, live, /* evenPace= */ false);
    }

    @Override
    public void add(RosVideo.Packet packet) {
        if (!started) {
            started = true;
            queue.expectDepthOf(packet.parsed());
        }
        queue.add(new Message(camera, packet.parsed(), packet.origin()));
        passOn();
    }

    @Override
    public void finish() {
        queue.flush();
        passOn();
    }

    @Override
    public void pause() {
        queue.flushIfInOrder();
        passOn();
    }

    private void passOn() {
        for (SourceFrame frame = queue.poll(); frame != null; frame = queue.poll()) {
            frames.accept(frame);
        }
    }
}
