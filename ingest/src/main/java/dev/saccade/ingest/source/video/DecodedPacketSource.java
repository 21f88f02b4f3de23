package dev.saccade.ingest.source.video;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/**
 * H.265 as JPEG files, decoded as the processor would. Left to itself, as in {@link DecodedVideoSource}, FFmpeg gives
 * wrecked H.265 pictures as if they were whole. Here such a frame is left out, and its number with it.
 */
final class DecodedPacketSource implements Source {
    private final String name;
    private final PacketSource packets;
    private final StreamDecoder decoder = new StreamDecoder();
    private final PictureScaler scaler = new PictureScaler();
    private final Mat pixels = new Mat();
    /** By id. The decoder accounts for every packet, so none stays here. */
    private final Map<Long, SourceFrame> decoding = new HashMap<>();

    private final Deque<Decoded> results = new ArrayDeque<>();
    private long nextId;
    private long good;
    private long undecodable;
    private boolean ended;
    private @Nullable SourceException failure;

    /** Takes over the packets. {@code name} is what messages call a recording. */
    DecodedPacketSource(String name, PacketSource packets) {
        this.name = name;
        this.packets = packets;
    }

    @Override
    public @Nullable SourceFrame next() {
        while (!results.isEmpty() || !ended) {
            if (results.isEmpty()) {
                decodePacket();
                continue;
            }
            try (Decoded result = results.remove()) {
                SourceFrame packet = Objects.requireNonNull(decoding.remove(result.id()));
                if (packet.isSelected() && result instanceof Decoded.Success success) {
                    good++;
                    return toJpeg(packet, success.picture()).markedDamaged(success.damaged());
                }
                // A stream that was cut between key frames starts at its first picture.
                undecodable += packet.isSelected() && good > 0 ? 1 : 0;
            }
        }
        if (failure != null) {
            throw failure;
        } else if (!isLive()
                && (undecodable > 0 || good == 0)
                && !Thread.currentThread().isInterrupted()) {
            throw VideoInput.undecodable(name, good, undecodable);
        }
        return null;
    }

    private void decodePacket() {
        SourceFrame frame = null;
        try {
            frame = packets.next();
        } catch (SourceException e) {
            // The pictures that the decoder still holds are given first.
            failure = e;
        }
        if (frame == null) {
            ended = true;
            results.addAll(decoder.drain());
        } else {
            decoding.put(nextId, frame);
            results.addAll(decoder.decode(nextId++, Objects.requireNonNull(frame.packet())));
        }
    }

    private SourceFrame toJpeg(SourceFrame packet, Picture picture) {
        return SourceFrame.numbered(
                packet.camera(),
                DecodedVideoSource.toJpeg(picture, scaler, pixels),
                Objects.requireNonNull(packet.captureNs()),
                Objects.requireNonNull(packet.number()));
    }

    @Override
    public boolean isLive() {
        return packets.isLive();
    }

    @Override
    public long expectedFrames() {
        return packets.expectedFrames();
    }

    @Override
    public void close() {
        packets.close();
        results.forEach(Decoded::close);
        decoder.close();
        scaler.close();
        pixels.close();
    }
}
