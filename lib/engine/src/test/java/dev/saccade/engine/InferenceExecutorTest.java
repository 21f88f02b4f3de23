package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real threads. Latches order the events, and no test depends on how long anything takes. */
@Timeout(120)
class InferenceExecutorTest {
    /** No call of a network fits in this, so every probe after a camera's first runs in the background. */
    private static final Budget TINY = Budget.parse("0.001ms");

    /** A network whose background calls wait for permission, and ignore interruption as native code does. */
    private static final class GatedNetwork implements Network {
        final Semaphore started = new Semaphore(0);
        final Semaphore mayEnd = new Semaphore(0);
        final AtomicInteger running = new AtomicInteger();
        final Set<Thread> threads = ConcurrentHashMap.newKeySet();
        private final Thread frameThread = Thread.currentThread();
        private final ModelInfo info;

        GatedNetwork(int classes) {
            info = FakeNetwork.describe(classes).fixedInput(Panorama.SIZE).build();
        }

        @Override
        public ModelInfo info() {
            return info;
        }

        @Override
        public Runner runner() {
            Runner inner = new FakeNetwork(info).runner();
            return request -> {
                if (!Thread.currentThread().equals(frameThread)) {
                    threads.add(Thread.currentThread());
                    running.incrementAndGet();
                    started.release();
                    mayEnd.acquireUninterruptibly();
                    running.decrementAndGet();
                }
                return inner.run(request);
            };
        }
    }

    private static Segmentation segment(Segmenter segmenter, CameraState camera) {
        int frame = (int) camera.history().frames();
        return segmenter.segment(camera, Panorama.SIZE, Panorama.at(frame % 2), TINY, frame * Panorama.LONG_GAP_NANOS);
    }

    private static void awaitBackgroundObservation(Segmenter segmenter, CameraState camera) {
        assertThat(Stream.generate(() -> segment(segmenter, camera))
                        .limit(40)
                        .anyMatch(result -> result.observed() > 0))
                .isTrue();
    }

    @Test
    void oneThreadServesSeveralModelsAndCamerasAndEndsWithTheExecutor() throws InterruptedException {
        GatedNetwork first = new GatedNetwork(2);
        GatedNetwork second = new GatedNetwork(5);
        first.mayEnd.release(1000);
        second.mayEnd.release(1000);
        try (InferenceExecutor executor = new InferenceExecutor(1);
                Segmenter survivor = new Segmenter(second, Settings.DEFAULT, executor)) {
            CameraState back = new CameraState("back");
            segment(survivor, back);
            try (Segmenter closedEarly = new Segmenter(first, Settings.DEFAULT, executor)) {
                for (CameraState camera : List.of(new CameraState("left"), new CameraState("right"))) {
                    segment(closedEarly, camera);
                    awaitBackgroundObservation(closedEarly, camera);
                }
            }
            awaitBackgroundObservation(survivor, back);
            assertThat(segment(survivor, back).labels()).containsOnly(0, 4);
        }
        assertThat(first.threads).hasSize(1).isEqualTo(second.threads);
        Thread worker = first.threads.iterator().next();
        worker.join(60_000);
        assertThat(worker.isAlive()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closingASegmenterWaitsForItsRunningCallEvenWhenInterrupted(boolean shared) throws InterruptedException {
        GatedNetwork network = new GatedNetwork(2);
        try (InferenceExecutor executor = new InferenceExecutor(1)) {
            Segmenter segmenter = shared
                    ? new Segmenter(network, Settings.DEFAULT, executor)
                    : new Segmenter(network, Settings.DEFAULT);
            CameraState camera = new CameraState("test");
            segment(segmenter, camera);
            segment(segmenter, camera);
            network.started.acquire();

            AtomicInteger runningAfterClose = new AtomicInteger(-1);
            Thread closer = new Thread(() -> {
                Thread.currentThread().interrupt();
                segmenter.close();
                runningAfterClose.set(network.running.get());
            });
            closer.start();
            while (closer.getState() == Thread.State.RUNNABLE) {
                Thread.sleep(1);
            }
            network.mayEnd.release();
            closer.join();
            assertThat(runningAfterClose).hasValue(0);
        }
    }
}
