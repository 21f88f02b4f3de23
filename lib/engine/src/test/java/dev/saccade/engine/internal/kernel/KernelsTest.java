package dev.saccade.engine.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The scalar and the vector kernels give the same bits, on awkward lengths and extreme values. */
@DisabledIfSystemProperty(
        named = "saccade.test.scalar",
        matches = "true",
        disabledReason = "the other test run has the Vector API")
class KernelsTest {
    private static final Kernels SCALAR = new ScalarKernels();
    private static final Kernels VECTOR = new VectorKernels();
    private static final float[] EXTREMES = {
        0f,
        -0f,
        Float.MIN_VALUE,
        Float.MAX_VALUE,
        -Float.MAX_VALUE,
        Float.POSITIVE_INFINITY,
        Float.NEGATIVE_INFINITY,
        Float.NaN
    };

    private final Random random = new Random(14);

    /** Returns the scalar result. */
    private static <T> T sameFromBoth(Function<Kernels, T> work) {
        T expected = work.apply(SCALAR);
        assertThat(work.apply(VECTOR)).isEqualTo(expected);
        return expected;
    }

    private float[] floats(int length, float min, float max) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat(min, max);
        }
        return values;
    }

    /** Unsigned bytes around the middle, with some at each end of the range. */
    private byte[] bytes(int length, int spread) {
        byte[] values = new byte[length];
        for (int i = 0; i < length; i++) {
            values[i] = (byte) (random.nextInt(12) == 0 ? -random.nextInt(2) : 128 + random.nextInt(-spread, spread));
        }
        return values;
    }

    @Test
    void theVectorKernelsAreChosenWhereTheySuit() {
        assertThat(Kernels.CHOSEN).hasSameClassAs(VECTOR.suitsThisMachine() ? VECTOR : SCALAR);
    }

    @ParameterizedTest
    @CsvSource({"16, 1, 0", "17, 4, 7", "47, 3, 5", "139, 4, 127"})
    void excessIsSummedByColumnUntilItSaturates(int width, int rows, int noise) {
        byte[] before = bytes(width * (rows + 1), 12);
        byte[] now = bytes(before.length, 12);
        byte[] sums = sameFromBoth(kernels -> {
            byte[] out = bytes(width, 100);
            kernels.sumExcess(before, now, width, rows, noise, out);
            return out;
        });
        for (int x = 0; x < width; x++) {
            int sum = 0;
            for (int at = width + x; at < now.length; at += width) {
                sum += Math.max(0, Math.abs((now[at] & 255) - (before[at] & 255)) - noise);
            }
            assertThat((int) sums[x]).isEqualTo(Math.min(Kernels.MAX_EXCESS, sum));
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "0.3, 0.999", "0.5, 0.01"})
    void patchesAreMatchedAlike(float right, float down) {
        int stride = 13;
        float[] pixels = floats(stride * 12, 0, 255);
        sameFromBoth(kernels -> {
            Patch patch = new Patch();
            float[] errors = new float[Patch.AREA];
            FlowSums sums = new FlowSums(stride, 9);
            kernels.loadPatch(pixels, stride + 1, stride, patch);
            float[] ofGradients = patch.columnSums.clone();
            kernels.comparePatch(pixels, 3 * stride + 4, stride, right, down, patch, errors);
            float[] ofErrors = patch.columnSums.clone();
            kernels.correlatePatch(patch, errors, 1.7f);
            kernels.spreadPatch(errors, 1.7f, -3.1f, 0.2f, sums, 0);
            kernels.spreadPatch(errors, -4, 9.7f, 1e-3f, sums, stride + 5);
            return new float[][] {ofGradients, ofErrors, patch.columnSums, errors, sums.x(), sums.y(), sums.weights()};
        });
    }

    @ParameterizedTest
    @CsvSource({"16, 0, 16", "18, 16, 18", "38, 4, 8", "38, 12, 38"})
    void originsAreRoundedAndClamped(int width, int start, int end) {
        float[] flowX = floats(3 * width, -width, width);
        float[] flowY = floats(3 * width, -3, 3);
        flowX[2 * width + start] = 10_000;
        flowY[2 * width + start] = -1.5f / RowOrigins.UNIT;
        int[][] found = sameFromBoth(kernels -> {
            RowOrigins origins = new RowOrigins(width, (width - 1) * RowOrigins.UNIT, 2 * RowOrigins.UNIT);
            kernels.findOrigins(flowX, flowY, 2, start, end, origins);
            return List.of(origins.x(), origins.y()).stream()
                    .map(values -> Arrays.copyOfRange(values, start, end))
                    .toArray(int[][]::new);
        });
        for (int x = start; x < end; x++) {
            double rawX = x + (double) flowX[2 * width + x];
            double rawY = 2 + (double) flowY[2 * width + x];
            double fromX = Math.max(0, Math.min(width - 1, rawX));
            double fromY = Math.max(0, Math.min(2, rawY));
            assertThat(Math.abs(found[0][x - start] - fromX * RowOrigins.UNIT)).isLessThanOrEqualTo(0.5);
            assertThat(Math.abs(found[1][x - start] - fromY * RowOrigins.UNIT)).isLessThanOrEqualTo(0.5);
        }
    }

    @ParameterizedTest
    @CsvSource({"16, 2", "18, 4", "37, 30", "33, 128"})
    void theSameNeighboursAreFoundAndNoneIsOutsideTheFrame(int width, int spread) {
        int height = 10;
        byte[][] before = {bytes(width * height, spread), bytes(width * height, spread), bytes(width * height, spread)};
        byte[][] now = {bytes(width * height, spread), bytes(width * height, spread), before[2]};
        short[][] steps = sameFromBoth(kernels -> {
            DescriptorPlanes current = new DescriptorPlanes(width, height);
            DescriptorPlanes warped = new DescriptorPlanes(width, height);
            NeighbourSearch search = kernels.neighbourSearch(current, warped);
            for (int y = 0; y < height; y++) {
                kernels.describe(now, y, 0, width, current);
                kernels.describe(before, y, 0, width - 3, warped);
                kernels.describe(before, y, width - 3, width, warped);
            }
            for (int y = 0; y < height; y++) {
                search.prepare(warped.index(0, y), width);
            }
            short[][] rows = new short[height][width + Kernels.MIN_WIDTH];
            for (int y = 0; y < height; y++) {
                search.search(current.index(0, y), width, rows[y]);
                rows[y] = Arrays.copyOf(rows[y], width);
            }
            return rows;
        });
        int moved = 0;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                assertThat(x + NeighbourSearch.stepX(steps[y][x])).isBetween(0, width - 1);
                assertThat(y + NeighbourSearch.stepY(steps[y][x])).isBetween(0, height - 1);
                moved += steps[y][x] == 0 ? 0 : 1;
            }
        }
        assertThat(moved).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "7, 4", "8, 3", "13, 11", "63, 32", "9, 256"})
    void classesAreRankedByScoreAndThenById(int count, int classes) {
        int area = count + 2;
        float[] scores = new float[area * classes];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = random.nextInt(-40, 40) / 4f;
        }
        int[] keys = sameFromBoth(kernels -> topThree(kernels, scores, area, 2));
        float[] best = sameFromBoth(kernels -> argmax(kernels, scores, area, 2));
        for (int at = 2; at < area; at++) {
            int pixel = at;
            List<Integer> order = IntStream.range(0, classes)
                    .boxed()
                    .sorted(Comparator.comparingDouble(id -> -scores[id * area + pixel]))
                    .toList();
            assertThat((int) best[at - 2]).isEqualTo(order.get(0));
            for (int rank = 0; rank < 3; rank++) {
                assertThat(ScoreKey.id(keys[rank * area + at])).isEqualTo(order.get(rank));
                assertThat(ScoreKey.score(keys[rank * area + at])).isEqualTo(scores[order.get(rank) * area + at]);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void extremeScoresAreRankedAlike(int classes) {
        int area = 61;
        float[] scores = new float[area * classes];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = EXTREMES[random.nextInt(EXTREMES.length)];
        }
        sameFromBoth(kernels -> topThree(kernels, scores, area, 0));
        sameFromBoth(kernels -> argmax(kernels, scores, area, 0));
    }

    private static int[] topThree(Kernels kernels, float[] scores, int area, int first) {
        int[] keys = new int[3 * area];
        kernels.topThree(scores, area, scores.length / area, first, area - first, keys);
        return keys;
    }

    private static float[] argmax(Kernels kernels, float[] scores, int area, int first) {
        float[] best = new float[area - first];
        kernels.argmax(scores, area, scores.length / area, first, area - first, new float[best.length], best);
        return best;
    }
}
