package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.video.PacketParser;
import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.bytedeco.opencv.opencv_core.Mat;

/** Decodes a ROS topic's video, and gives the selected frames as JPEG files, in display order. */
final class RosVideoJpegs implements RosVideo.Output {
    private final CameraSpec camera;
    private final VideoCodec codec;
    private final Consumer<SourceFrame> frames;
    private final Consumer<String> faults;
    private final StreamDecoder decoder = new StreamDecoder();
    private final PictureScaler scaler = new PictureScaler();
    private final Mat pixels = new Mat();
    /** By id. The decoder accounts for every packet, so none stays here. */
    private final Map<Long, RosVideo.Packet> decoding = new HashMap<>();

    private long nextId;

    /** {@code faults} is told why a frame has no picture. */
    RosVideoJpegs(CameraSpec camera, VideoCodec codec, Consumer<SourceFrame> frames, Consumer<String> faults) {
        this.camera = camera;
        this.codec = codec;
        this.frames = frames;
        this.faults = faults;
    }

    @Override
    public void add(RosVideo.Packet packet) {
        PacketParser.Parsed parsed = packet.parsed();
        long id = nextId++;
        decoding.put(id, packet);
        take(decoder.decode(
                id, new VideoPacket(codec, parsed.data(), parsed.keyFrame(), null, false, StreamFormat.NONE)));
    }

    @Override
    public void finish() {
        take(decoder.drain());
    }

    private void take(List<Decoded> results) {
        for (Decoded result : results) {
            try (result) {
                RosVideo.Packet packet = Objects.requireNonNull(decoding.remove(result.id()));
                if (packet.parsed().leading()) {
                    continue;
                }
                if (result instanceof Decoded.Success success) {
                    select(success, packet.origin());
                } else if (result instanceof Decoded.Failure failure) {
                    // It keeps its number, so that later frames keep theirs.
                    camera.selector().next(packet.origin().timeNs());
                    faults.accept(failure.reason());
                }
            } catch (BadImageException e) {
                faults.accept(String.valueOf(e.getMessage()));
            }
        }
    }

    private void select(Decoded.Success decoded, RosOrigin origin) {
        FrameSelector.Choice choice = camera.selector().next(origin.timeNs(), origin.receivedNs());
        if (choice.selected()) {
            Picture picture = decoded.picture();
            scaler.toBgr(picture, picture.width(), picture.height(), pixels);
            frames.accept(origin.imageFrame(camera.id(), ImageCodec.encodeJpeg(pixels), choice.number())
                    .markedDamaged(decoded.damaged()));
        }
    }

    @Override
    public void close() {
        decoder.close();
        scaler.close();
        pixels.close();
    }
}
