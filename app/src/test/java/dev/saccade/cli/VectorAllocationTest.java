package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.kernel.Kernels;
import dev.saccade.engine.internal.motion.ChangeDetector;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.motion.PreviousFrame;
import dev.saccade.inference.dense.DenseCrf;
import dev.saccade.inference.dense.GaussianKernel;
import dev.saccade.inference.dense.Solver;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * On a busy machine a kernel can be compiled before the Vector API's own methods have a profile. Code that depends on
 * one then allocates in every step for ever, and is slower than plain loops.
 */
@Tag("slow")
@Timeout(120)
class VectorAllocationTest {
    @Test
    void kernelsThatAreCompiledWithoutAProfileAllocateNoMoreThanPlainLoops() throws Exception {
        long[] plain = allocatedBytes("-Dvector=off");
        long[] vector = allocatedBytes("--add-modules=jdk.incubator.vector");
        assertThat(vector[0]).isLessThan(plain[0] + 10_000);
        // The vector form pads its tables.
        assertThat(vector[1]).isLessThan(2 * plain[1]);
    }

    private static long[] allocatedBytes(String option) throws Exception {
        Path bin = Path.of(System.getProperty("saccade.root"), "app/src/main/bin");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + bin.resolve("jvm.options"),
                        "-XX:CompilerDirectivesFile=" + bin.resolve("compiler.json"),
                        "-Xbatch",
                        "-XX:CompileCommand=CompileThresholdScaling,jdk.incubator.vector.*::*,1000.0",
                        option,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Work.class.getName())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String printed = new String(child.getInputStream().readAllBytes(), UTF_8);
        assertThat(child.waitFor()).isZero();
        return printed.lines().mapToLong(Long::parseLong).toArray();
    }

    /** Prints what the engine's kernels, and then a dense solve, allocate once they are warm. */
    static final class Work {
        private static final int SIDE = 64;
        private static final int AREA = SIDE * SIDE;
        private static final int CLASSES = 6;

        public static void main(String[] args) {
            Random random = new Random(1);
            float[] scores = new float[CLASSES * AREA];
            for (int at = 0; at < scores.length; at++) {
                scores[at] = 3 * random.nextFloat();
            }
            int[] keys = new int[3 * AREA];
            byte[][][] frames = new byte[2][3][AREA];
            Arrays.stream(frames).flatMap(Arrays::stream).forEach(plane -> {
                for (int at = 0; at < AREA; at++) {
                    plane[at] = (byte) (at % SIDE * 3 + random.nextInt(20));
                }
            });
            Size grid = new Size(SIDE, SIDE);
            ChangeDetector detector = new ChangeDetector(grid);
            MotionEstimator estimator = new MotionEstimator(grid);
            PreviousFrame previous = PreviousFrame.black(grid);
            estimator.rememberWithoutMotion(previous, frames[0]);
            printAllocation(() -> {
                ChangedTiles changed = detector.detect(frames[0], frames[1]);
                if (estimator
                        .estimate(previous, frames[1], changed, (x, y) -> true, () -> false)
                        .isEmpty()) {
                    throw new IllegalStateException("a scene cut skips the kernels");
                }
                for (int y = 0; y < SIDE; y++) {
                    Kernels.CHOSEN.topThree(scores, AREA, CLASSES, y * SIDE, SIDE, keys);
                }
            });
            byte[] colours = new byte[3 * AREA];
            random.nextBytes(colours);
            DenseCrf crf = new DenseCrf(SIDE, SIDE, colours, scores, List.of(GaussianKernel.spatial(3, 0.02)));
            printAllocation(() -> crf.solve(Solver.PROX_LP_ACC));
        }

        private static void printAllocation(Runnable work) {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = 0;
            for (int i = 0; i < 150; i++) {
                before = threads.getCurrentThreadAllocatedBytes();
                work.run();
            }
            System.out.println(threads.getCurrentThreadAllocatedBytes() - before);
        }
    }
}
