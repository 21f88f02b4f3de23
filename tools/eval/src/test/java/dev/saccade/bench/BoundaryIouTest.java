package dev.saccade.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundaryIouTest {
    private static final int CLASSES = 3;

    @ParameterizedTest
    @CsvSource({"61, 47", "7, 7", "8, 30", "40, 5", "1, 1"})
    void itEqualsTheDefinitionByErosion(int width, int height) {
        Size size = new Size(width, height);
        Random random = new Random(width);
        BoundaryIou measured = new BoundaryIou();
        int[] intersections = new int[CLASSES];
        int[] unions = new int[CLASSES];
        boolean[] present = new boolean[CLASSES];
        for (int frame = 0; frame < 20; frame++) {
            byte[] truth = rectangles(size, random, 0, 1, 2, Dataset.VOID);
            byte[] given = rectangles(size, random, 0, 1, 2);
            measured.add(truth, BoundaryIou.band(truth, size), given, size);
            for (int id = 0; id < CLASSES; id++) {
                boolean[] trueBand = bandByErosion(truth, id, size);
                boolean[] givenBand = bandByErosion(given, id, size);
                for (int at = 0; at < truth.length; at++) {
                    if ((truth[at] & 255) != Dataset.VOID) {
                        present[id] |= truth[at] == id;
                        intersections[id] += trueBand[at] && givenBand[at] ? 1 : 0;
                        unions[id] += trueBand[at] || givenBand[at] ? 1 : 0;
                    }
                }
            }
        }
        double sum = 0;
        int count = 0;
        for (int id = 0; id < CLASSES; id++) {
            if (present[id]) {
                double expected = 100.0 * intersections[id] / unions[id];
                assertThat(measured.of(id)).isCloseTo(expected, within(1e-9));
                sum += expected;
                count++;
            }
        }
        assertThat(measured.mean()).isCloseTo(sum / count, within(1e-9));
    }

    @Test
    void aMaskThatIsWiderByTheBandsWidthScoresNothing() {
        Size size = new Size(40, 40);
        byte[] truth = new byte[size.area()];
        byte[] given = new byte[size.area()];
        fill(truth, size, 10, 10, 30, 30, 1);
        fill(given, size, 7, 7, 33, 33, 1);
        BoundaryIou measured = new BoundaryIou();
        measured.add(truth, BoundaryIou.band(truth, size), given, size);
        assertThat(measured.of(1)).isZero();
    }

    /** The class's mask, less what is left after three erosions by a 3x3 square, with nothing beyond the border. */
    private static boolean[] bandByErosion(byte[] labels, int id, Size size) {
        boolean[] core = new boolean[labels.length];
        for (int at = 0; at < labels.length; at++) {
            core[at] = labels[at] == id;
        }
        for (int round = 0; round < 3; round++) {
            core = erode(core, size);
        }
        boolean[] band = new boolean[labels.length];
        for (int at = 0; at < labels.length; at++) {
            band[at] = labels[at] == id && !core[at];
        }
        return band;
    }

    private static boolean[] erode(boolean[] mask, Size size) {
        boolean[] eroded = new boolean[mask.length];
        for (int y = 1; y < size.height() - 1; y++) {
            for (int x = 1; x < size.width() - 1; x++) {
                boolean all = true;
                for (int neighbour = 0; neighbour < 9; neighbour++) {
                    all &= mask[(y + neighbour / 3 - 1) * size.width() + x + neighbour % 3 - 1];
                }
                eroded[y * size.width() + x] = all;
            }
        }
        return eroded;
    }

    private static byte[] rectangles(Size size, Random random, int... ids) {
        byte[] labels = new byte[size.area()];
        for (int count = random.nextInt(6); count > 0; count--) {
            int left = random.nextInt(size.width());
            int top = random.nextInt(size.height());
            int right = left + 1 + random.nextInt(size.width() - left);
            int bottom = top + 1 + random.nextInt(size.height() - top);
            fill(labels, size, left, top, right, bottom, ids[random.nextInt(ids.length)]);
        }
        return labels;
    }

    private static void fill(byte[] labels, Size size, int left, int top, int right, int bottom, int id) {
        for (int y = top; y < bottom; y++) {
            Arrays.fill(labels, y * size.width() + left, y * size.width() + right, (byte) id);
        }
    }
}
