package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.engine.Segmentation;
import dev.saccade.engine.model.ModelException;
import dev.saccade.media.BadImageException;
import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Gives every record of the frames topic one timings record, and a mask or a reason. */
final class FrameProcessor implements Processor<byte[], byte[], byte[], byte[]> {
    private static final Duration SWEEP = Duration.ofMinutes(1);

    private final Wiring wiring;
    private @Nullable ProcessorContext<byte[], byte[]> context;
    private @Nullable Cameras cameras;

    FrameProcessor(Wiring wiring) {
        this.wiring = wiring;
    }

    /** Streams calls this again after it has rolled a task back, so nothing from before may be kept. */
    @Override
    public void init(ProcessorContext<byte[], byte[]> taskContext) {
        Cameras fresh = new Cameras(taskContext.getStateStore(Topics.STATE_STORE));
        context = taskContext;
        cameras = fresh;
        long startedMs = wiring.clock().millis();
        taskContext.schedule(SWEEP, PunctuationType.WALL_CLOCK_TIME, stale -> {
            long sinceMs =
                    wiring.clock().millis() - wiring.settings().forgetAfter().toMillis();
            // A camera was not silent just because no processor was there to hear it.
            if (sinceMs > startedMs) {
                fresh.forgetSilentSince(sinceMs);
            }
        });
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        Cameras known = Objects.requireNonNull(cameras);
        var source = Objects.requireNonNull(context).recordMetadata().orElseThrow();
        if (source.topic().equals(wiring.topics().hints())) {
            takeHint(record, source, known);
            return;
        }
        boolean superseded = wiring.newest().hasSuccessor(source.partition(), record.key(), source.offset());
        if (!superseded || wiring.settings().tracing().getAsBoolean()) {
            // A mask is visible only once committed. A transaction costs a third of a frame, so a backlog's
            // frames share one unless someone is watching.
            context.commit();
        }
        Reply reply = new Reply(wiring, context, source.partition(), source.offset(), record.timestamp());
        String id;
        try {
            id = CameraId.of(record.key());
        } catch (IllegalArgumentException e) {
            reply.rejected(CameraId.UNNAMED, FrameHeaders.NONE.numbered(0), e);
            return;
        }
        Camera camera = known.get(id);
        FrameHeaders headers;
        try {
            headers = camera.admit(
                    FrameHeaders.read(record.headers()), wiring.clock().millis());
        } catch (IllegalArgumentException e) {
            reply.rejected(id, camera.number(FrameHeaders.NONE), e);
            known.update(camera, false, false);
            return;
        }
        boolean live =
                Objects.requireNonNullElse(headers.live(), wiring.settings().skipUnmarked());
        if (live && superseded && !headers.end()) {
            reply.skipped(id, headers);
            return;
        }
        segment(camera, headers, Objects.requireNonNullElse(record.value(), new byte[0]), reply);
        known.update(camera, live, headers.end());
    }

    private void takeHint(Record<byte[], byte[]> record, RecordMetadata source, Cameras known) {
        String id = CameraId.UNNAMED;
        try {
            id = CameraId.of(record.key());
            Camera camera = known.get(id);
            camera.take(
                    Json.read(record.value(), HintRecord.class),
                    wiring.model().classes().size());
            known.update(camera, false, false);
        } catch (IllegalArgumentException e) {
            Reject reject =
                    new Reject(id, String.valueOf(e.getMessage()), source.topic(), source.partition(), source.offset());
            Objects.requireNonNull(context)
                    .forward(
                            new Record<>(
                                    id.getBytes(UTF_8),
                                    Json.write(reject),
                                    wiring.clock().millis()),
                            wiring.topics().rejects());
        }
    }

    private void segment(Camera camera, FrameHeaders headers, byte[] image, Reply reply) {
        Segmentation result;
        try {
            result = wiring.segmenter()
                    .get()
                    .segment(camera.state(), image, wiring.settings().budgetOf(camera.id()));
        } catch (BadImageException | ModelException e) {
            reply.rejected(camera.id(), headers, e);
            return;
        }
        if (camera.needsAnnouncing()) {
            reply.classes(camera.id(), headers);
        }
        camera.segmented(Objects.requireNonNull(headers.frame()));
        reply.segmented(
                camera.id(),
                headers,
                result,
                camera.state().bitDepth().bits(),
                wiring.settings().tracing().getAsBoolean()
                        ? wiring.segmenter().get().insight().orElse(null)
                        : null);
    }

    @Override
    public void close() {
        cameras = null;
    }
}
