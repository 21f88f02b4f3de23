package dev.saccade.processor;

import dev.saccade.engine.model.ModelException;
import dev.saccade.media.BadImageException;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.VideoRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds what the state store does not hold of one camera, by reading its records again: its video decoder, from the
 * last key frame, and the effect of the frames that were segmented since its checkpoint. It publishes nothing.
 */
final class CameraRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(CameraRecovery.class);

    private final TopologyResources resources;
    private final EngineAdapter engine;
    private final Camera camera;
    private final StreamDecoder decoder = new StreamDecoder();
    private final Set<Long> toRedo;
    /** Of the packets to redo that are in the decoder. */
    private final Map<Long, FrameHeaders> headers = new HashMap<>();

    private final Set<Long> pendingFound = new HashSet<>();
    private final List<Decoded> due = new ArrayList<>();

    /**
     * What was rebuilt. The caller closes both.
     *
     * @param due the results of pending packets that the decoder no longer holds, as when retention has deleted some
     */
    record Recovered(StreamDecoder decoder, List<Decoded> due) {}

    private CameraRecovery(TopologyResources resources, EngineAdapter engine, Camera camera) {
        this.resources = resources;
        this.engine = engine;
        this.camera = camera;
        toRedo = new HashSet<>(
                camera.redoLog().isApplied() ? List.of() : camera.redoLog().offsets());
    }

    /** Brings a camera up to its last record, which is at or before {@code lastOffset}. */
    static Recovered recover(
            TopologyResources resources, EngineAdapter engine, int partition, Camera camera, long lastOffset) {
        return new CameraRecovery(resources, engine, camera).run(partition, lastOffset);
    }

    private Recovered run(int partition, long lastOffset) {
        long first = Math.min(
                toRedo.isEmpty() ? Long.MAX_VALUE : camera.redoLog().readFrom(),
                Objects.requireNonNullElse(camera.video().keyOffset(), Long.MAX_VALUE));
        try {
            if (first <= lastOffset) {
                resources.history().read(partition, camera.id(), first, lastOffset, this::replay);
            }
        } catch (RuntimeException e) {
            decoder.close();
            due.forEach(Decoded::close);
            throw e;
        }
        camera.redoLog().markApplied();
        if (!toRedo.isEmpty()) {
            LOG.warn(
                    "camera {} goes on from slightly older labels: {} of its last frames could not be read again",
                    camera.id(),
                    toRedo.size());
            camera.requestCheckpoint();
        }
        camera.video().pending().stream()
                .filter(frame -> !pendingFound.contains(frame.offset()))
                .forEach(frame -> due.add(
                        new Decoded.Failure(frame.offset(), "retention deleted the packet before it was segmented")));
        return new Recovered(decoder, due);
    }

    private void replay(ConsumerRecord<byte[], byte[]> record) {
        if (!camera.isInRun(HeaderCodec.runKey(record.headers()))) {
            // Another producer's, with the same camera id.
            return;
        }
        long offset = record.offset();
        Optional<VideoPacket> packet = VideoRecords.readIfValid(record.headers(), record.value());
        if (packet.isEmpty()) {
            if (toRedo.remove(offset)) {
                FrameHeaders read = HeaderCodec.read(record.headers());
                redo(engine.ofImage(camera, read, Objects.requireNonNullElse(record.value(), new byte[0])), read);
            }
            return;
        }
        if (toRedo.contains(offset)) {
            headers.put(offset, HeaderCodec.read(record.headers()));
        } else if (camera.video().isPending(offset)) {
            pendingFound.add(offset);
        }
        decoder.decode(offset, packet.get()).forEach(this::take);
    }

    private void take(Decoded result) {
        if (camera.video().isPending(result.id())) {
            due.add(result);
            return;
        }
        try (result) {
            FrameHeaders read = headers.remove(result.id());
            if (read != null && result instanceof Decoded.Success success) {
                toRedo.remove(result.id());
                redo(engine.ofPicture(camera, read, success.picture()), read);
            }
        }
    }

    private void redo(EngineAdapter.Job job, FrameHeaders read) {
        try {
            resources.profiles().borrow(camera.id(), job::run);
            if (read.frame() == null) {
                // Only the last one's number is known.
                camera.hints().forgetFrames();
            }
            camera.hints().segmented(Objects.requireNonNullElse(read.frame(), camera.nextFrame() - 1));
        } catch (BadImageException | ModelException e) {
            // It had a mask before, so the model must have been changed since.
            LOG.debug("a frame could not be segmented again", e);
        }
    }
}
