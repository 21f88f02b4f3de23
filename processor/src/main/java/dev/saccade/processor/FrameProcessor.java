package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.probe.Budget;
import dev.saccade.media.BadImageException;
import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Json;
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
    private static final Duration CLEAN_UP_INTERVAL = Duration.ofMinutes(1);

    private final TopologyResources resources;
    private @Nullable ProcessorContext<byte[], byte[]> context;
    private @Nullable CameraStore cameras;
    private boolean skippedSinceLastMask;

    FrameProcessor(TopologyResources resources) {
        this.resources = resources;
    }

    /** Kafka Streams calls this again after it has rolled a task back, so nothing from before may be kept. */
    @Override
    public void init(ProcessorContext<byte[], byte[]> taskContext) {
        close();
        CameraStore opened =
                new CameraStore(new SplitValueStore(taskContext.getStateStore(Topics.STATE_STORE)), resources.memory());
        context = taskContext;
        cameras = opened;
        long startedMs = resources.clock().millis();
        taskContext.schedule(CLEAN_UP_INTERVAL, PunctuationType.WALL_CLOCK_TIME, stale -> {
            long sinceMs = resources.clock().millis()
                    - resources.settings().forgetAfter().toMillis();
            // Time in which no processor ran does not count as a camera's inactivity.
            if (sinceMs > startedMs) {
                opened.deleteSilentSince(sinceMs);
            }
            // The task's part of the memory shrinks when the processor takes on more tasks.
            opened.evictToFit();
        });
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        ProcessorContext<byte[], byte[]> task = Objects.requireNonNull(context);
        RecordMetadata source = task.recordMetadata().orElseThrow();
        if (ExpiredInput.isPlaceholder(record.value())) {
            task.commit();
        } else if (source.topic().equals(resources.topics().hints())) {
            processHint(record, source, task, Objects.requireNonNull(cameras));
        } else {
            processFrame(record, source, task, Objects.requireNonNull(cameras));
        }
    }

    private void processFrame(
            Record<byte[], byte[]> record,
            RecordMetadata source,
            ProcessorContext<byte[], byte[]> task,
            CameraStore store) {
        boolean superseded = resources.newest().hasSuccessor(source.partition(), record.key(), source.offset());
        if (!superseded || resources.settings().tracing().getAsBoolean()) {
            // A mask is visible only once committed. A commit costs a third of a frame's CPU, so a backlog's frames
            // share one, unless traces are on, as they are while a person has the viewer open.
            task.commit();
        }
        String id;
        try {
            id = CameraId.of(record.key());
        } catch (IllegalArgumentException e) {
            new ResultEmitter(resources, task, record.timestamp(), CameraId.UNNAMED, FrameHeaders.NONE.numbered(0))
                    .rejected(e.getMessage());
            return;
        }
        Camera camera = store.get(id);
        FrameHeaders headers;
        try {
            headers = camera.admit(
                    HeaderCodec.read(record.headers()), resources.clock().millis());
        } catch (IllegalArgumentException e) {
            new ResultEmitter(resources, task, record.timestamp(), id, camera.number(FrameHeaders.NONE))
                    .rejected(e.getMessage());
            store.save(camera, false);
            return;
        }
        ResultEmitter emitter = new ResultEmitter(resources, task, record.timestamp(), id, headers);
        boolean live = resources.settings().isLive(headers);
        if (live && superseded && !headers.end()) {
            skippedSinceLastMask = true;
            emitter.skipped();
            return;
        }
        byte[] image = Objects.requireNonNullElse(record.value(), new byte[0]);
        resources.segmenters().borrow(segmenter -> segment(segmenter, camera, headers, image, emitter));
        if (headers.end()) {
            store.delete(id);
        } else {
            store.save(camera, live);
        }
    }

    private void segment(
            Segmenter segmenter, Camera camera, FrameHeaders headers, byte[] image, ResultEmitter emitter) {
        if (skippedSinceLastMask) {
            segmenter.recordSkippedFrame();
            skippedSinceLastMask = false;
        }
        Segmentation result;
        try {
            Budget budget = resources.settings().budgetOf(camera.id(), headers);
            Long captureNs = headers.captureNs();
            result = captureNs == null
                    ? segmenter.segment(camera.state(), image, budget)
                    : segmenter.segment(camera.state(), image, budget, captureNs);
        } catch (BadImageException | ModelException e) {
            emitter.rejected(e.getMessage());
            return;
        }
        if (camera.needsClassesPublished()) {
            emitter.classes();
        }
        camera.segmented(Objects.requireNonNull(headers.frame()));
        emitter.segmented(
                result,
                camera.state().significantBits(),
                resources.settings().tracing().getAsBoolean()
                        ? segmenter.trace().orElse(null)
                        : null);
    }

    private void processHint(
            Record<byte[], byte[]> record,
            RecordMetadata source,
            ProcessorContext<byte[], byte[]> task,
            CameraStore store) {
        String id = CameraId.UNNAMED;
        try {
            id = CameraId.of(record.key());
            Camera camera = store.get(id);
            camera.applyHint(
                    Json.read(record.value(), HintRecord.class),
                    resources.segmenters().model().classes().size());
            store.save(camera, false);
        } catch (IllegalArgumentException e) {
            task.forward(
                    new Record<>(
                            id.getBytes(UTF_8),
                            Json.write(ResultEmitter.reject(id, e.getMessage(), source)),
                            resources.clock().millis()),
                    resources.topics().rejects());
        }
    }

    @Override
    public void close() {
        if (cameras != null) {
            cameras.close();
        }
        cameras = null;
    }
}
