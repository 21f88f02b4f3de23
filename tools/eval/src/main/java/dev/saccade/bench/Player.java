package dev.saccade.bench;

import dev.saccade.engine.image.BadImageException;
import dev.saccade.engine.internal.state.CameraHistory;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;

/** Feeds a data set's frames to a method, on the calling thread. */
final class Player {
    /** A camera's name gives its seed, and this is that of the first pass. */
    private static final long FIRST_SEED = "eval".hashCode();
    /** A warm-up ends here even if the JIT compiler is still busy. */
    private static final int MAX_WARM_UP_FRAMES = 400;
    /** The compiler's work is judged over this much time, which is longer than most single compilations. */
    private static final long COMPILER_WINDOW_MS = 400;
    /** The compiler counts as finished once it works for less than this fraction of a window. */
    private static final double QUIET_COMPILER_FRACTION = 0.1;

    private final Dataset data;
    private final boolean stills;
    private final CpuClock cpuClock;

    /** With {@code stills}, each frame is a new camera's first. */
    Player(Dataset data, boolean stills, CpuClock cpuClock) {
        this.data = data;
        this.stills = stills;
        this.cpuClock = cpuClock;
    }

    /**
     * Plays every frame once, and closes the runner.
     *
     * @param seed counts from 0
     * @param intervalMs the least time from one frame's start to the next's; 0 for no pauses
     */
    Playback play(MethodRunner runner, int seed, double intervalMs) {
        try (runner) {
            List<FrameOutcome> outcomes = new ArrayList<>();
            CameraHistory camera = newCamera(seed);
            DoubleSupplier cpuMs = cpuClock.start();
            for (Dataset.Sample sample : data.samples()) {
                outcomes.add(segment(runner, stills ? newCamera(seed) : camera, sample, intervalMs));
            }
            return new Playback(outcomes, cpuMs.getAsDouble() / outcomes.size());
        }
    }

    /** Plays at least this many frames, and more until the JIT compiler has finished. It closes the runner. */
    void warmUp(MethodRunner runner, int minFrames, double intervalMs) {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        try (runner) {
            CameraHistory camera = newCamera(0);
            int frames = 0;
            boolean quiet = false;
            while (frames < MAX_WARM_UP_FRAMES && (frames < minFrames || !quiet)) {
                long compiledMs = compiler.getTotalCompilationTime();
                long startedNanos = System.nanoTime();
                double elapsedMs = 0;
                while (frames < MAX_WARM_UP_FRAMES && elapsedMs < COMPILER_WINDOW_MS) {
                    Dataset.Sample sample =
                            data.samples().get(frames++ % data.samples().size());
                    segment(runner, stills ? newCamera(0) : camera, sample, intervalMs);
                    elapsedMs = (System.nanoTime() - startedNanos) / 1e6;
                }
                quiet = compiler.getTotalCompilationTime() - compiledMs < QUIET_COMPILER_FRACTION * elapsedMs;
            }
        }
    }

    private static CameraHistory newCamera(int seed) {
        return new CameraHistory(FIRST_SEED + seed, 0, Optional.empty());
    }

    private static FrameOutcome segment(
            MethodRunner runner, CameraHistory camera, Dataset.Sample sample, double intervalMs) {
        try {
            FrameOutcome outcome = runner.segment(camera, sample.image().get(), sample.captureNanos());
            LockSupport.parkNanos((long) (1e6 * (intervalMs - outcome.totalMs())));
            return outcome;
        } catch (BadImageException e) {
            throw new IllegalArgumentException(sample.name() + ": " + e.getMessage(), e);
        }
    }
}
