package dev.saccade.engine.internal.refine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.junit.jupiter.api.Test;

class BilateralKernelTest {
    /** A quarter of each axis's deviation, which is the kernel's resolution. */
    private static final float[] STEP = {3, 1, 1, 0.1875f, 0.1875f};

    private static long point(int[] steps) {
        float[] at = new float[STEP.length];
        for (int axis = 0; axis < at.length; axis++) {
            at[axis] = (steps[axis] + 0.5f) * STEP[axis];
        }
        return BilateralKernel.point(at[0], at[1], at[2], at[3], at[4]);
    }

    @Test
    void thePackedKernelIsTheGaussianUpToItsCutOffAnywhereInALargeFrame() {
        Random random = new Random(1);
        for (int trial = 0; trial < 5000; trial++) {
            int[] a = new int[STEP.length];
            int[] b = new int[STEP.length];
            double expected = 1;
            for (int axis = 0; axis < STEP.length; axis++) {
                int difference = random.nextInt(21) - 10;
                a[axis] = 10 + random.nextInt(axis < 3 ? 60 : 10_000);
                b[axis] = a[axis] + difference;
                expected *= Math.abs(difference) < 8 ? Math.exp(-difference * difference / 32.0) : 0;
            }
            float actual =
                    BilateralKernel.reaches(point(a), point(b)) == 1 ? BilateralKernel.between(point(a), point(b)) : 0;
            assertThat((double) actual).isCloseTo(expected, within(1e-6));
        }
    }
}
