package dev.saccade.cli;

import dev.saccade.protocol.Connection;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A live camera of five frames a second that slows down with the processor. On a busy machine a real one would have
 * seconds of its frames skipped, so what a test saw would depend on the load.
 */
final class PacedCamera implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofMillis(200);

    /** So the processor skips at most one frame in a row. */
    private static final int MAX_IN_FLIGHT = 2;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final AtomicInteger pacedFrames = new AtomicInteger();
    private final Future<?> playing;

    /** Writes JPEG files to an encoder, and takes each record of a topic with one partition as one frame's result. */
    PacedCamera(OutputStream encoder, IntFunction<Path> imageAt, String timingsTopic) {
        playing = thread.submit(() -> {
            try (Consumer<byte[], byte[]> results =
                    Connection.to(Cluster.bootstrap()).consumer(Map.of())) {
                results.assign(List.of(new TopicPartition(timingsTopic, 0)));
                play(encoder, imageAt, results);
            }
            return null;
        });
    }

    /** Until the first result nobody may be receiving the frames, so they are not waited for. */
    private void play(OutputStream encoder, IntFunction<Path> imageAt, Consumer<byte[], byte[]> results)
            throws IOException {
        boolean received = false;
        int inFlight = 0;
        for (int frame = 0; ; frame++) {
            for (long due = System.nanoTime() + PERIOD.toNanos();
                    System.nanoTime() < due || inFlight >= MAX_IN_FLIGHT; ) {
                int count = results.poll(Duration.ofMillis(20)).count();
                received |= count > 0;
                inFlight = Math.max(0, inFlight - count);
            }
            Files.copy(imageAt.apply(frame), encoder);
            encoder.flush();
            if (received) {
                inFlight++;
                pacedFrames.incrementAndGet();
            }
        }
    }

    /** Waits until the processor is past the frames that piled up while it started. */
    void awaitPace() throws Exception {
        Needs.eventually("the camera's first results", () -> playing.isDone() || pacedFrames.get() > 10);
        if (playing.isDone()) {
            playing.get();
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
