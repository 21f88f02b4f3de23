package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.hint.HintStatus;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.hint.HintFollower;
import dev.saccade.engine.probe.Budget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HintTest {
    private static final Budget BUDGET = Budget.parse("auto");
    private static final Size SIZE = new Size(240, 160);
    private static final int MARK = 1;

    private final Segmenter segmenter = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT);
    private CameraState camera = new CameraState("test");

    @AfterEach
    void close() {
        segmenter.close();
    }

    /** A square of 40 pixels with a texture that moves with it. The network takes one of a level over 150 for class 2. */
    private record Square(int left, int level) {
        boolean contains(int x, int y) {
            return x >= left && x < left + 40 && y >= 60 && y < 100;
        }

        Hint hint(String id) {
            return Hint.of(id, MARK, (left + 20f) / SIZE.width(), 0.5f);
        }
    }

    @Test
    void withNoHistoryNoFrameIsRememberedAndAHintOnTheLastStillApplies() {
        try (Segmenter forgetful = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT.withHintHistory(false))) {
            for (int frame = 0; frame < 4; frame++) {
                forgetful.segment(camera, SIZE, scene(0, new Square(40 + 2 * frame, 200)), BUDGET);
            }
            assertThat(HintFollower.remembersLastFrame(camera.hintTracker())).isFalse();
            camera.addHint(new Square(42, 200).hint("earlier"), 2);
            camera.addHint(new Square(46, 200).hint("last"), 0);
            Segmentation result = forgetful.segment(camera, SIZE, scene(0, new Square(48, 200)), BUDGET);
            assertThat(camera.hints()).map(Hint::id).containsExactly("last");
            assertThat(result.labels()[80 * SIZE.width() + 68]).isEqualTo((byte) MARK);
        }
    }

    /** A later square hides an earlier one. Each seed gives another wall. */
    private static byte[] scene(int seed, Square... squares) {
        byte[] bgr = new byte[3 * SIZE.area()];
        for (int at = 0; at < SIZE.area(); at++) {
            int x = at % SIZE.width();
            int y = at / SIZE.width();
            double level = 90 + texture(x + 500 * seed, y + 37 * seed);
            for (Square square : squares) {
                level = square.contains(x, y) ? square.level() + texture(x - square.left(), y) / 3 : level;
            }
            Arrays.fill(bgr, 3 * at, 3 * at + 3, (byte) (int) level);
        }
        return bgr;
    }

    private static double texture(int x, int y) {
        return 20 * Math.sin(x / 3.0 + Math.sin(y / 9.0)) + 20 * Math.sin(y / 4.0 + 2 * Math.sin(x / 17.0));
    }

    private Segmentation show(Square... squares) {
        return segmenter.segment(camera, SIZE, scene(0, squares), BUDGET);
    }

    private static double overlap(Segmentation result, Square square) {
        byte[] labels = result.labels();
        IntPredicate marked = at -> labels[at] == MARK;
        IntPredicate inside = at -> square.contains(at % SIZE.width(), at / SIZE.width());
        return (double) IntStream.range(0, labels.length)
                        .filter(marked.and(inside))
                        .count()
                / IntStream.range(0, labels.length).filter(marked.or(inside)).count();
    }

    private static List<String> fates(Segmentation result) {
        return result.hints().stream()
                .map(status -> status.hint().id() + " " + status.state()
                        + status.reason().map(reason -> " " + reason).orElse(""))
                .toList();
    }

    private static Square movingAt(int frame) {
        return new Square(120 + 4 * frame, 210);
    }

    /** The network sees the bright square, and takes the dark one for the wall. */
    @ParameterizedTest
    @ValueSource(ints = {210, 15})
    void aHintTakesTheWholeObjectAndEndsWhenThatLeaves(int level) {
        show(new Square(116, level));
        camera.addHint(new Square(116, level).hint("a"), 0);
        List<String> fates = new ArrayList<>();
        for (int left = 120; left < 280; left += 4) {
            Square square = new Square(left, level);
            Segmentation result = show(square);
            fates.addAll(fates(result));
            if (left < 200) {
                assertThat(overlap(result, square)).isGreaterThan(0.8);
            } else if (left >= SIZE.width()) {
                assertThat(result.countPixels()[MARK]).isZero();
            }
        }
        assertThat(fates.stream().distinct()).containsExactly("a APPLIED", "a ENDED LEFT");
    }

    @Test
    void aHintOnAnEarlierFrameLandsWhereItsObjectIsNowEvenAfterARestore() {
        IntStream.rangeClosed(0, 15).forEach(frame -> show(movingAt(frame)));
        camera.addHint(movingAt(0).hint("a"), 15);
        camera = CameraState.fromBytes(camera.toBytes());
        assertThat(overlap(show(movingAt(16)), movingAt(16))).isGreaterThan(0.8);
        assertThat(camera.hints().get(0).x()).isCloseTo(movingAt(16).hint("a").x(), within(0.05f));

        camera.undoHint("a");
        Segmentation undone = show(movingAt(17));
        assertThat(undone.countPixels()[MARK]).isZero();
        assertThat(fates(undone)).containsExactly("a ENDED UNDONE");
    }

    @Test
    void underADeadlineCatchingUpIsSpreadOverFrames() {
        IntStream.rangeClosed(0, 15).forEach(frame -> show(movingAt(frame)));
        camera.addHint(movingAt(0).hint("a"), 15);
        assertThat(IntStream.range(16, 20)
                        .mapToObj(frame ->
                                segmenter.segment(camera, SIZE, scene(0, movingAt(frame)), Budget.parse("500ms")))
                        .flatMap(result -> fates(result).stream())
                        .distinct())
                .containsExactly("a PENDING", "a APPLIED");
    }

    @Test
    void aHintOnAnObjectThatHasSinceLeftOrOnAForgottenFrameIsRefused() {
        IntStream.rangeClosed(0, 40).forEach(frame -> show(movingAt(frame)));
        camera.addHint(movingAt(0).hint("gone"), 40);
        camera.addHint(movingAt(0).hint("old"), 41);
        camera.addHint(Hint.of("class", 3, 0.5f, 0.5f), 0);
        List<Segmentation> results = List.of(show(), show());
        assertThat(results.stream().flatMap(result -> fates(result).stream()).filter(fate -> !fate.endsWith("PENDING")))
                .containsExactlyInAnyOrder("gone REFUSED LEFT", "old REFUSED TOO_OLD", "class REFUSED UNKNOWN_CLASS");
        assertThat(results).allMatch(result -> result.countPixels()[MARK] == 0);
        assertThat(show().hints()).isEmpty();
    }

    @Test
    void aRestoredCameraGivesExactlyTheSameMasks() {
        show(movingAt(0));
        camera.addHint(movingAt(0).hint("a"), 0);
        CameraState twin = CameraState.fromBytes(camera.toBytes());
        for (int frame = 1; frame < 10; frame++) {
            twin = CameraState.fromBytes(twin.toBytes());
            assertThat(segmenter
                            .segment(twin, SIZE, scene(0, movingAt(frame)), BUDGET)
                            .labels())
                    .contains(MARK)
                    .isEqualTo(show(movingAt(frame)).labels());
        }
    }

    @Test
    void hintsThatMustWaitTheirTurnAlsoGoOnExactlyAfterARestore() {
        IntStream.range(0, 4).forEach(frame -> show(movingAt(frame)));
        CameraState twin = CameraState.fromBytes(camera.toBytes());
        for (CameraState one : List.of(camera, twin)) {
            IntStream.range(0, 20).forEach(i -> one.addHint(Hint.of("h" + i, MARK, i / 20f, i % 3 / 3f + 0.15f), 0));
        }
        for (int frame = 4; frame < 12; frame++) {
            twin = CameraState.fromBytes(twin.toBytes());
            assertThat(segmenter
                            .segment(twin, SIZE, scene(0, movingAt(frame)), BUDGET)
                            .hints())
                    .isEqualTo(show(movingAt(frame)).hints());
        }
    }

    @Test
    void aStillViewsHistoryIsStoredOnce() {
        IntStream.range(0, 200).forEach(frame -> show());
        int before = camera.toBytes().length;
        camera.addHint(Hint.of("a", MARK, 0.5f, 0.5f), 150);
        assertThat(camera.toBytes().length).isLessThan(before + before / 10);
    }

    @Test
    void anObjectAtRestIsNotTakenFromWhatPassesInFrontAndIsFoundAgain() {
        Square parked = new Square(100, 210);
        show(parked);
        camera.addHint(parked.hint("a"), 0);
        for (int left = 40; left < 160; left += 4) {
            Segmentation result = show(parked, new Square(left, 15));
            assertThat(fates(result)).containsExactly("a APPLIED");
            if (left == parked.left()) {
                assertThat(result.countPixels()[MARK]).isLessThan(100);
            }
        }
        assertThat(overlap(show(parked), parked)).isGreaterThan(0.8);
    }

    @Test
    void aGapThatLooksLikeACutKeepsTheHintButAnotherSceneEndsIt() {
        Square parked = new Square(20, 210);
        show(parked, new Square(70, 0), new Square(150, 0));
        camera.addHint(parked.hint("a"), 0);
        show(parked, new Square(70, 0), new Square(150, 0));

        byte[] crowded = scene(0, parked);
        Random random = new Random(1);
        for (int y = 0; y < SIZE.height(); y += 8) {
            for (int x = 144; x < SIZE.width(); x += 8) {
                byte level = (byte) (random.nextBoolean() ? 0 : 255);
                for (int row = y; row < y + 8; row++) {
                    Arrays.fill(crowded, 3 * (row * SIZE.width() + x), 3 * (row * SIZE.width() + x + 8), level);
                }
            }
        }
        segmenter.segment(camera, SIZE, crowded, BUDGET);
        assertThat(camera.hints()).hasSize(1);
        assertThat(overlap(show(parked), parked)).isGreaterThan(0.8);

        byte[] other = new byte[3 * SIZE.area()];
        Arrays.fill(other, (byte) 210);
        assertThat(fates(segmenter.segment(camera, SIZE, other, BUDGET))).containsExactly("a ENDED SCENE_CUT");
    }

    @Test
    void afterAGapALookAlikeInTheSamePlaceIsNotTakenForTheObject() {
        IntStream.range(0, 3)
                .forEach(frame ->
                        segmenter.segment(camera, SIZE, scene(0, movingAt(frame)), BUDGET, frame * 100_000_000L));
        camera.addHint(movingAt(2).hint("a"), 0);
        segmenter.segment(camera, SIZE, scene(0, movingAt(3)), BUDGET, 300_000_000L);
        // It has the object's class and colours, but a dark band across a third of it.
        byte[] other = scene(0, movingAt(4));
        for (int row = 72; row < 84; row++) {
            int start = row * SIZE.width() + movingAt(4).left();
            Arrays.fill(other, 3 * start, 3 * (start + 40), (byte) 160);
        }
        assertThat(fates(segmenter.segment(camera, SIZE, other, BUDGET, 6_000_000_000L)))
                .containsExactly("a ENDED LOST");
    }

    /** The view of a wall and a square from a camera that has turned by some pixels. */
    private static byte[] turned(int pixels, Square... squares) {
        byte[] bgr = scene(0, squares);
        for (int y = 0, row = 3 * SIZE.width(); y < SIZE.height(); y++) {
            byte[] line = Arrays.copyOfRange(bgr, y * row, (y + 1) * row);
            for (int at = 0; at < row; at++) {
                bgr[y * row + at] = line[(at + 3 * pixels) % row];
            }
        }
        return bgr;
    }

    @Test
    void aHiddenObjectIsNotWaitedForOnceTheCameraHasTurned() {
        Square parked = new Square(100, 210);
        show(parked);
        camera.addHint(parked.hint("a"), 0);
        show(parked);
        assertThat(fates(show(new Square(100, 15)))).containsExactly("a APPLIED");
        for (int pixels = 4; pixels <= 20; pixels += 4) {
            segmenter.segment(camera, SIZE, turned(pixels, new Square(100, 15)), BUDGET);
        }
        assertThat(camera.hints()).isEmpty();
    }

    @Test
    void aClickOnTheGroundJustAheadOfAnObjectDoesNotTakeTheObject() {
        IntStream.range(0, 3).forEach(frame -> show(movingAt(frame)));
        camera.addHint(Hint.of("a", MARK, (movingAt(2).left() + 43f) / SIZE.width(), 0.5f), 0);
        assertThat(show(movingAt(3)).countPixels()[2]).isGreaterThan(1400);
    }

    @Test
    void anObjectIsNoSurfaceBecauseAnotherThatItTouchesLinesTheFramesEdge() {
        Square parked = new Square(60, 210);
        byte[] bgr = scene(0, parked);
        for (int at = 0; at < SIZE.area(); at++) {
            int x = at % SIZE.width();
            int y = at / SIZE.width();
            boolean link = x >= 100 && Math.abs(y - 80) < 4;
            boolean badge = Math.abs(x - 80) < 8 && Math.abs(y - 80) < 8;
            if (link || x >= SIZE.width() - 50 || (parked.contains(x, y) && !badge)) {
                Arrays.fill(bgr, 3 * at, 3 * at + 3, (byte) 255);
            }
        }
        segmenter.segment(camera, SIZE, bgr, BUDGET);
        camera.addHint(parked.hint("a"), 0);
        assertThat(overlap(segmenter.segment(camera, SIZE, bgr, BUDGET), parked))
                .isGreaterThan(0.7);
    }

    @Test
    void aSecondHintOnAnObjectReplacesTheFirstAndNoneLastsForEver() {
        Square parked = new Square(100, 210);
        show(parked);
        camera.addHint(parked.hint("a"), 0);
        show(parked);
        camera.addHint(parked.hint("never"), 0);
        camera.addHint(new Hint("b", MARK, 0.5f, 0.5f, 2), 0);
        assertThat(fates(show(parked))).containsExactly("a ENDED REPLACED", "never REFUSED REPLACED", "b APPLIED");
        assertThat(fates(show(parked))).containsExactly("b APPLIED");
        assertThat(fates(show(parked))).containsExactly("b ENDED EXPIRED");
    }

    @Test
    void undoingAHintBringsBackTheOneThatItReplacedOnTheMovedObjectAlsoAfterARestore() {
        IntStream.range(0, 3).forEach(frame -> show(movingAt(frame)));
        camera.addHint(movingAt(2).hint("a"), 0);
        show(movingAt(3));
        for (int frame = 3; frame < 6; frame++) {
            Hint at = movingAt(frame).hint("a");
            camera.addHint(Hint.of("on" + frame, 0, at.x(), at.y()), 0);
            assertThat(show(movingAt(frame + 1)).countPixels()[MARK]).isZero();
        }
        camera = CameraState.fromBytes(camera.toBytes());
        camera.undoHint("on4");
        assertThat(fates(show(movingAt(7)))).containsExactly("on5 APPLIED");
        camera.undoHint("on5");
        assertThat(fates(show(movingAt(8)))).containsExactly("on5 ENDED UNDONE", "on3 APPLIED");
        camera.undoHint("on3");
        Segmentation result = show(movingAt(9));
        assertThat(fates(result)).containsExactly("on3 ENDED UNDONE", "a APPLIED");
        assertThat(overlap(result, movingAt(9))).isGreaterThan(0.8);
    }

    @Test
    void everyOneOfAFloodOfHintsGetsItsFate() {
        show();
        IntStream.range(0, 500).forEach(i -> camera.addHint(Hint.of("h" + i, MARK, i / 500f, 0.5f), 0));
        Map<String, HintStatus.State> states = new HashMap<>();
        for (int frame = 0; frame < 25; frame++) {
            show().hints().forEach(status -> states.put(status.hint().id(), status.state()));
        }
        assertThat(states).hasSize(500).doesNotContainValue(HintStatus.State.PENDING);
        assertThat(camera.hints()).hasSizeBetween(1, 64);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withoutReuseAHintIsRefused(boolean polish) {
        try (Segmenter alone = new Segmenter(
                new FakeNetwork(null, 3), Settings.DEFAULT.withReuse(false).withPolish(polish))) {
            alone.segment(camera, SIZE, scene(0), Budget.parse("full"));
            camera.addHint(Hint.of("a", MARK, 0.5f, 0.5f), polish ? 3 : 0);
            assertThat(fates(alone.segment(camera, SIZE, scene(0), Budget.parse("full"))))
                    .containsExactly("a REFUSED NO_REUSE");
        }
    }

    @Test
    void aNewFrameSizeEndsTheHints() {
        show(movingAt(0));
        camera.addHint(movingAt(0).hint("a"), 0);
        show(movingAt(1));
        assertThat(fates(segmenter.segment(camera, Panorama.SIZE, Panorama.at(0), BUDGET)))
                .containsExactly("a ENDED CAMERA_CHANGED");
    }

    @Test
    void aQuestionIsAskedOnlyWhereTheModelIsInDoubt() {
        show();
        assertThat(segmenter.trace().orElseThrow().mostInformativeCell()).isEmpty();

        FakeNetwork unsure = new FakeNetwork(null, 3);
        unsure.logitGap = 0.3f;
        try (Segmenter doubting = new Segmenter(unsure, Settings.DEFAULT)) {
            doubting.segment(new CameraState("test"), SIZE, scene(0), BUDGET);
            assertThat(doubting.trace().orElseThrow().mostInformativeCell()).isPresent();
        }
    }
}
