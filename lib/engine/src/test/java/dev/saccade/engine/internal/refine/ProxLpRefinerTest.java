package dev.saccade.engine.internal.refine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.geometry.Runs;
import dev.saccade.engine.model.Tuning;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.IntBinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxLpRefinerTest {
    private static final Size GRID = new Size(83, 47);
    private static final int GROUND = 3;
    private static final int OBJECT = 200;
    private static final int GREEN = 0x308040;
    private static final int RED = 0xC03020;
    private static final Frame RED_FROM_40 = frame((x, y) -> x >= 40 ? RED : GREEN);

    private final ProxLpRefiner refiner = new ProxLpRefiner(Tuning.DEFAULT.polish());

    /** A frame with one colour in each cell, plus a little noise. */
    private static Frame frame(IntBinaryOperator rgbOfCell) {
        return new Frame() {
            @Override
            public Size size() {
                return new Size(400, 400);
            }

            @Override
            public byte[] crop(Box box, Size size, boolean mirrored) {
                Random random = new Random(1);
                byte[] bgr = new byte[3 * size.area()];
                for (int at = 0; at < size.area(); at++) {
                    int rgb =
                            rgbOfCell.applyAsInt(box.left() / 2 + at % size.width(), box.top() / 2 + at / size.width());
                    for (int channel = 0; channel < 3; channel++) {
                        bgr[3 * at + channel] = (byte) ((rgb >> (8 * channel)) + random.nextInt(5));
                    }
                }
                return bgr;
            }
        };
    }

    /** Cells from the object's log odds in each column. */
    private static long[] cells(IntToDoubleFunction logOdds) {
        return IntStream.range(0, GRID.area())
                .mapToDouble(at -> logOdds.applyAsDouble(at % GRID.width()))
                .mapToLong(odds -> PackedCell.of(
                        odds > 0 ? OBJECT : GROUND,
                        1,
                        odds > 0 ? GROUND : OBJECT,
                        (float) Math.exp(-Math.abs(odds)),
                        0,
                        0))
                .toArray();
    }

    /** A coarse model's view of an object that starts at this column. */
    private static long[] blurredEdgeAt(int column) {
        return cells(x -> 0.3 * (x + 0.5 - column));
    }

    /** Three classes in each cell, with random probabilities. */
    private static long[] noise(Random random, Size size, int classes) {
        long[] cells = new long[size.area()];
        Arrays.setAll(cells, at -> {
            int first = random.nextInt(classes);
            float second = random.nextFloat();
            return PackedCell.of(
                    first, 1, (first + 1) % classes, second, (first + 2) % classes, second * random.nextFloat());
        });
        return cells;
    }

    private static int refine(Refiner with, long[] cells, Frame frame, BooleanSupplier hasTime) {
        return refine(with, Box.of(GRID), cells, frame, 1, hasTime);
    }

    /** The network's scores are {@code spacing} cells apart. */
    private static int refine(Refiner with, Box box, long[] cells, Frame frame, int spacing, BooleanSupplier hasTime) {
        Size working = new Size(2 * box.right(), 2 * box.bottom());
        Observation observation = new Observation(new Probe(box, box.size()), 0, box, cells, new float[0]);
        Size scores = new Size(Math.max(1, box.width() / spacing), Math.max(1, box.height() / spacing));
        return with.refine(observation, frame, new Grid(working.half(), working, 2), scores, hasTime);
    }

    private long[] refined(long[] cells, Frame frame) {
        refine(refiner, cells, frame, () -> true);
        return cells;
    }

    private static byte[] labels(long[] cells) {
        byte[] labels = new byte[cells.length];
        for (int at = 0; at < cells.length; at++) {
            labels[at] = (byte) PackedCell.label(cells[at], 0);
        }
        return labels;
    }

    @Test
    void aBlurredEdgeMovesToTheColourEdgeFromEitherSide() {
        assertThat(labels(refined(blurredEdgeAt(37), RED_FROM_40))).isEqualTo(labels(blurredEdgeAt(40)));
        assertThat(labels(refined(blurredEdgeAt(43), RED_FROM_40))).isEqualTo(labels(blurredEdgeAt(40)));
    }

    @Test
    void coloursOfOneBrightnessAreToldApart() {
        Frame frame = frame((x, y) -> x >= 40 ? 0xA08060 : 0x6080A0);
        assertThat(labels(refined(blurredEdgeAt(37), frame))).isEqualTo(labels(blurredEdgeAt(40)));
    }

    @Test
    void aWindowIsGuidedByItsOwnPartOfTheFrame() {
        long[] cells = blurredEdgeAt(37);
        Box window = new Box(50, 20, GRID.width(), GRID.height());
        refine(refiner, window, cells, frame((x, y) -> x >= 90 ? RED : GREEN), 1, () -> true);
        assertThat(labels(cells)).isEqualTo(labels(blurredEdgeAt(40)));
    }

    @Test
    void theEdgeOfAModelThatGivesOnlyIdsMovesToo() {
        assertThat(labels(refined(cells(x -> x >= 39 ? 99 : -99), RED_FROM_40))).isEqualTo(labels(blurredEdgeAt(40)));
    }

    /** A cluster ends at its tile's border, so the pull on it depends a little on where that falls. */
    @Test
    void anEdgeStaysWithinACellWhereTheImageShowsNone() {
        for (int column = 30; column < 45; column++) {
            long[] cells = refined(blurredEdgeAt(column), frame((x, y) -> GREEN));
            for (int row = 0; row < cells.length; row += GRID.width()) {
                assertThat(PackedCell.label(cells[row + column - 2], 0)).isEqualTo(GROUND);
                assertThat(PackedCell.label(cells[row + column + 1], 0)).isEqualTo(OBJECT);
            }
        }
    }

    @Test
    void aThinPoleSurvivesThoughTheModelIsUnsureOfIt() {
        IntToDoubleFunction pole = x -> 0.6 - 1.5 * Math.abs(x - 41);
        assertThat(labels(refined(cells(pole), frame((x, y) -> x == 41 ? RED : GREEN))))
                .isEqualTo(labels(cells(pole)));
    }

    @Test
    void anOverturnedCellStaysUncertainAndASureOneIsUntouched() {
        long[] cells = refined(blurredEdgeAt(37), RED_FROM_40);
        int row = 20 * GRID.width();
        assertThat(PackedCell.probabilityOf(cells[row + 39], GROUND)).isBetween(128, 224);
        assertThat(cells[row + 30]).isEqualTo(blurredEdgeAt(37)[row + 30]);
    }

    @Test
    void theCardsWeightScalesThePullAndZeroIsNoPolish() {
        int[] pulled = IntStream.of(0, 1, 4, Integer.MAX_VALUE)
                .map(quarters -> {
                    long[] cells = blurredEdgeAt(37);
                    refine(new ProxLpRefiner(quarters * Tuning.DEFAULT.polish() / 4), cells, RED_FROM_40, () -> true);
                    return PackedCell.probabilityOf(cells[20 * GRID.width() + 39], GROUND);
                })
                .toArray();
        assertThat(pulled).isSorted().doesNotHaveDuplicates();
        assertThat(pulled[0]).isEqualTo(PackedCell.probabilityOf(blurredEdgeAt(37)[39], GROUND));
    }

    @Test
    void itStopsAtTheFirstRefusalOfTime() {
        int[] checks = {0};
        refine(refiner, blurredEdgeAt(37), RED_FROM_40, () -> ++checks[0] > 0);
        assertThat(checks[0]).isGreaterThan(GRID.height() / Clusters.MAX_TILE_SIDE);
        for (int allowed = 0; allowed < checks[0]; allowed++) {
            int[] left = {allowed};
            long[] cells = blurredEdgeAt(37);
            refine(refiner, cells, RED_FROM_40, () -> left[0]-- > 0);
            assertThat(left[0]).isEqualTo(-1);
            assertThat(labels(cells)).isIn(labels(blurredEdgeAt(37)), labels(blurredEdgeAt(40)));
        }
    }

    @Test
    void anyCellsStayProbabilitiesAndAReusedWorkspaceEqualsAFreshOne() {
        Random random = new Random(2);
        for (int trial = 0; trial < 60; trial++) {
            Size size = new Size(1 + random.nextInt(trial < 20 ? 4 : 70), 1 + random.nextInt(trial < 10 ? 4 : 70));
            long[] cells = noise(random, size, trial % 2 == 0 ? 3 : 256);
            long[] copy = cells.clone();
            int colours = trial % 3 == 0 ? 0x0F0F0F : 0xFFFFFF;
            Frame frame = frame((x, y) -> (x * 7919 + y) * 0x9E3779B1 & colours);

            refine(refiner, Box.of(size), cells, frame, 2, () -> true);
            refine(new ProxLpRefiner(Tuning.DEFAULT.polish()), Box.of(size), copy, frame, 2, () -> true);

            assertThat(cells).isEqualTo(copy);
            assertThat(Arrays.stream(cells).filter(cell -> !isDistribution(cell)))
                    .isEmpty();
        }
    }

    /** Rounding may leave {@link PackedCell#of}'s first probability one short of its second. */
    private static boolean isDistribution(long cell) {
        int first = PackedCell.probability(cell, 0);
        int second = PackedCell.probability(cell, 1);
        int third = PackedCell.probability(cell, 2);
        return first + second + third == PackedCell.CERTAIN && first + 1 >= second && second >= third;
    }

    @ParameterizedTest
    @CsvSource({"4, 5", "15, 28"})
    void aFrameThatIsUncertainEverywhereMakesABoundedNumberOfClusters(int tileSide, long maxPerTile) {
        long[] cells = noise(new Random(3), GRID, 256);
        byte[] bgr = new byte[3 * GRID.area()];
        new Random(4).nextBytes(bgr);
        ClassEdges edges = new ClassEdges();
        edges.find(cells, GRID, Runs.of(GRID));
        Band band = new Band();
        band.mark(edges, GRID, tileSide);
        Clusters clusters = new Clusters();

        assertThat(clusters.pool(cells, bgr, GRID, band, () -> true)).isTrue();

        assertThat(IntStream.range(0, clusters.count()).filter(clusters::isFree).count())
                .isPositive()
                .isLessThanOrEqualTo(maxPerTile * band.columns() * band.rows());
    }
}
