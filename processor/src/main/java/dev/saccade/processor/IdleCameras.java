package dev.saccade.processor;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.jspecify.annotations.Nullable;

/** Completes the work that one task's cameras have left open when they fall silent. */
final class IdleCameras {
    /** After this, the pictures that a decoder holds back get their masks, although later packets may still come. */
    private static final long DRAIN_MS = 2000;
    /**
     * The same for a recording that has stopped between a frame and the B-frames before it. Longer than ingest waits
     * for a broker, so that an outage does not change the order of its masks.
     */
    private static final long DRAIN_OUT_OF_ORDER_MS = Duration.ofMinutes(3).toMillis();
    /** After this, the decoder is closed, and a checkpoint is stored while retention still has the frames to redo. */
    private static final long RELEASE_MS = 20_000;

    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    private final TopologyResources resources;
    private final ProcessorContext<byte[], byte[]> context;
    private final CameraStore cameras;
    private final PacketProcessor packets;
    private final Map<String, Watch> watched = new HashMap<>();
    /** Kafka Streams commits after every punctuation, so there is none while no camera is watched. */
    private @Nullable Cancellable schedule;

    private record Watch(long lastSeenMs, long nextCheckMs) {}

    IdleCameras(
            TopologyResources resources,
            ProcessorContext<byte[], byte[]> context,
            CameraStore cameras,
            PacketProcessor packets) {
        this.resources = resources;
        this.context = context;
        this.cameras = cameras;
        this.packets = packets;
    }

    /** Notes that a camera has just had a record. */
    void seen(Camera camera) {
        if (camera.video().hasPending()) {
            watch(camera.id(), DRAIN_MS);
        } else if (!camera.redoLog().offsets().isEmpty() || packets.hasDecoder(camera.id())) {
            watch(camera.id(), RELEASE_MS);
        } else {
            forget(camera.id());
        }
    }

    /** Notes what a camera had left open when the task last ran. */
    void restored(String camera, CameraProgress progress) {
        if (!progress.pending().isEmpty() || !progress.redo().isEmpty()) {
            watch(camera, progress.pending().isEmpty() ? RELEASE_MS : DRAIN_MS);
        }
    }

    void forget(String camera) {
        watched.remove(camera);
    }

    private void watch(String camera, long afterMs) {
        long nowMs = resources.clock().millis();
        watched.put(camera, new Watch(nowMs, nowMs + afterMs));
        if (schedule == null) {
            schedule = context.schedule(CHECK_INTERVAL, PunctuationType.WALL_CLOCK_TIME, stale -> check());
        }
    }

    private void check() {
        long nowMs = resources.clock().millis();
        for (Map.Entry<String, Watch> entry : List.copyOf(watched.entrySet())) {
            String id = entry.getKey();
            if (nowMs >= entry.getValue().nextCheckMs()
                    && !resources.newest().isWaiting(context.taskId().partition(), id)) {
                complete(cameras.get(id), entry.getValue().lastSeenMs(), nowMs);
            }
        }
        if (watched.isEmpty() && schedule != null) {
            schedule.cancel();
            schedule = null;
        }
    }

    private void complete(Camera camera, long lastSeenMs, long nowMs) {
        long silentMs = nowMs - lastSeenMs;
        if (silentMs >= DRAIN_OUT_OF_ORDER_MS || !lacksEarlierFrames(camera)) {
            packets.drain(camera);
        }
        if (silentMs >= RELEASE_MS) {
            packets.catchUp(camera);
            packets.closeDecoder(camera.id());
            camera.requestCheckpoint();
        }
        cameras.save(camera, false);
        if (silentMs < RELEASE_MS) {
            watched.put(camera.id(), new Watch(lastSeenMs, lastSeenMs + RELEASE_MS));
        } else if (camera.video().hasPending()) {
            watched.put(camera.id(), new Watch(lastSeenMs, lastSeenMs + DRAIN_OUT_OF_ORDER_MS));
        } else {
            forget(camera.id());
        }
    }

    /** Whether a recording's frame numbers show that a frame which is shown before a pending one has yet to come. */
    private boolean lacksEarlierFrames(Camera camera) {
        List<Long> numbers = camera.video().pending().stream()
                .filter(frame -> !resources.settings().isLive(frame.headers()))
                .flatMap(frame -> Stream.ofNullable(frame.headers().frame()))
                .filter(number -> number >= camera.nextFrame())
                .toList();
        return numbers.stream().anyMatch(number -> number - camera.nextFrame() >= numbers.size());
    }
}
