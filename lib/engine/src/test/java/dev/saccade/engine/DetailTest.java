package dev.saccade.engine;

import static dev.saccade.engine.Plaza.DISTANT;
import static dev.saccade.engine.Plaza.found;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.codec.GreyJpeg;
import dev.saccade.engine.internal.codec.OutputEncoder;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.probe.Budget;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What probes finer than the working size find, and the masks that are drawn from them. */
class DetailTest extends DetailFixture {
    @Test
    void aSmallObjectThatNeverMovesIsFoundAndThenCostsNothing() {
        byte[] still = Plaza.with(DISTANT, NEAR);
        Segmentation explored = hold(still, EXPLORING_FRAMES);
        assertThat(found(explored, DISTANT)).isGreaterThan(0.7);
        assertThat(found(explored, NEAR)).isGreaterThan(0.98);
        assertThat(segmenter.trace().orElseThrow().fineProbes()).isEmpty();

        network.requests.clear();
        assertThat(found(hold(still, 70), DISTANT)).isGreaterThan(0.7);
        assertThat(fineRequests()).isZero();
    }

    @Test
    void withoutDetailItIsMissedAndTheMasksAreThoseOfAModelThatHasNone() {
        start(Plaza.describe().detail(1), Settings.DEFAULT);
        Segmentation plain = hold(Plaza.with(DISTANT, NEAR), 5);
        assertThat(found(plain, DISTANT)).isZero();

        start(Plaza.describe(), Settings.DEFAULT.withDetail(false));
        camera = new CameraState("plaza");
        assertThat(hold(Plaza.with(DISTANT, NEAR), 5).labels()).isEqualTo(plain.labels());
        assertThat(fineRequests()).isZero();
    }

    @Test
    void aCamerasOwnChoiceBeatsTheSettingsFromOneFrameToTheNext() {
        start(Plaza.describe(), Settings.DEFAULT.withDetail(false));
        byte[] png = new OutputEncoder().toPng(new GreyImage(Plaza.SIZE, green(Plaza.with(DISTANT))), Plaza.SIZE);
        camera.setDetail(true);
        assertThat(found(segmenter.segment(camera, png, new Budget.Full()), DISTANT))
                .isGreaterThan(0.7);
        int withDetail = camera.toBytes().length;

        camera.setDetail(false);
        assertThat(found(segmenter.segment(camera, png, AUTO), DISTANT)).isZero();
        assertThat(camera.toBytes().length).isLessThan(withDetail);
    }

    private static byte[] green(byte[] bgr) {
        byte[] grey = new byte[bgr.length / 3];
        IntStream.range(0, grey.length).forEach(at -> grey[at] = bgr[3 * at + 1]);
        return grey;
    }

    @Test
    void everyKindOfFrameGivesItsOwnPixels() {
        byte[] bgr = Plaza.with(DISTANT);
        byte[] jpeg = new GreyJpeg().encode(new GreyImage(Plaza.SIZE, green(bgr)));
        ScalableImage scalable = new ScalableImage() {
            @Override
            public Size size() {
                return Plaza.SIZE;
            }

            @Override
            public void scaleTo(Size size, byte[] into) {
                try (WorkingFrame frame = new WorkingFrame()) {
                    frame.load(Plaza.SIZE, bgr, source -> size);
                    frame.copyTo(into);
                }
            }
        };
        Budget full = new Budget.Full();
        assertThat(List.of(
                        show(bgr, full),
                        segmenter.segment(new CameraState("jpeg"), jpeg, full),
                        segmenter.segment(new CameraState("scalable"), scalable, full, OptionalLong.empty())))
                .allSatisfy(result -> assertThat(found(result, DISTANT)).isGreaterThan(0.7));
    }

    @Test
    void aSmallNewcomerIsFoundFollowedAndLeavesNoTrace() {
        hold(Plaza.with(NEAR), EXPLORING_FRAMES + 30);
        double[] seen = IntStream.range(0, 50)
                .mapToDouble(frame -> found(show(Plaza.with(NEAR, walker(frame)), AUTO), walker(frame)))
                .toArray();
        assertThat(Arrays.stream(seen, 5, 50).filter(part -> part > 0.5).count())
                .isGreaterThanOrEqualTo(40);

        assertThat(found(hold(Plaza.with(NEAR), 15), new Box(560, 360, 220, 130)))
                .isZero();
    }

    @Test
    void aSmallFaintThingThatIsPutDownOrTakenAwayBetweenTwoFramesIsNoticed() {
        // The network's threshold lies between the two.
        byte[] without = Plaza.with(NEAR);
        byte[] with = without.clone();
        Box around = DISTANT.grow(60, Plaza.SIZE);
        Plaza.paint(without, around, 120);
        Plaza.paint(with, around, 120);
        Plaza.paint(with, DISTANT, 165);

        hold(without, EXPLORING_FRAMES + 70);
        assertThat(found(hold(with, 2 * Belief.MAX_AGE), DISTANT)).isGreaterThan(0.6);
        assertThat(found(hold(without, 2 * Belief.MAX_AGE), around)).isZero();
    }

    @Test
    void outlinesFollowTheCamerasOwnPixels() {
        BiPredicate<Integer, Integer> inDisc = (x, y) -> Math.hypot(x - 640, y - 360) < 201;
        byte[] bgr = Plaza.with(inDisc, new Box(430, 150, 420, 420));
        ToLongFunction<Segmentation> wrongPixels = result -> IntStream.range(0, Plaza.SIZE.area())
                .filter(at -> (result.labels()[at] == 1) != inDisc.test(at % 1280, at / 1280))
                .count();
        double outline = 2 * Math.PI * 201;

        // A fine cell is four pixels wide, so steps of whole cells would be wrong by one pixel on average.
        assertThat(wrongPixels.applyAsLong(show(bgr, new Budget.Full())) / outline)
                .isLessThan(0.15);
    }

    @Test
    void windowsThatMisnameTheGroundDoNotRenameIt() {
        network.threshold = request -> request.frame().size().equals(Plaza.SIZE) ? 55 : 140;
        assertThat(found(show(Plaza.with(), new Budget.Full()), Box.of(Plaza.SIZE)))
                .isLessThan(0.01);
    }

    @Test
    void aHintOverridesDetailUntilItIsUndone() {
        Box thing = new Box(880, 200, 20, 60);
        byte[] still = Plaza.with(thing);
        assertThat(found(hold(still, EXPLORING_FRAMES), thing)).isGreaterThan(0.7);
        camera.addHint(Hint.of("a", 0, 890f / 1280, 230f / 720), 0);
        assertThat(found(hold(still, 3), thing)).isLessThan(0.3);
        camera.undoHint("a");
        assertThat(found(show(still, AUTO), thing)).isGreaterThan(0.7);
    }

    @Test
    void confidenceIsThatOfTheLabelThatDetailGave() {
        start(Plaza.describe(), Settings.DEFAULT.withConfidence(true));
        byte[] confidence = show(Plaza.with(DISTANT), new Budget.Full()).confidence();
        // The coarse view is sure of the ground there, and the scales together are less sure of the object.
        assertThat(confidence[220 * 1280 + 907] & 255).isLessThan((confidence[500 * 1280 + 907] & 255) - 10);
    }

    @ParameterizedTest
    @CsvSource({
        "400, 230, 0",
        "701, 333, 0",
        "3001, 97, 0",
        "97, 3001, 0",
        "6000, 20, 0",
        "1280, 720, 129",
        "500, 300, 513"
    })
    void anyShapeOfFrameAndAFixedInputWork(int width, int height, int fixedSide) {
        start(
                fixedSide == 0 ? Plaza.describe() : Plaza.describe().fixedInput(new Size(fixedSide, fixedSide)),
                Settings.DEFAULT);
        Size size = new Size(width, height);
        for (int frame = 0; frame < 4; frame++) {
            byte[] bgr = new byte[3 * size.area()];
            int brightRows = height / 2 + frame;
            Arrays.fill(bgr, 3 * width * (height - brightRows), bgr.length, (byte) 250);
            int[] pixels = segmenter
                    .segment(camera, size, bgr, frame == 0 ? new Budget.Full() : AUTO)
                    .countPixels();
            assertThat((double) pixels[1] / size.area()).isBetween(0.4, 0.7);
            camera = CameraState.fromBytes(camera.toBytes());
        }
        byte[] still = new byte[3 * size.area()];
        segmenter.segment(camera, size, still, new Budget.Full());
        // One frame under full explores every tile, so the next has only its coarse probe.
        assertThat(segmenter.segment(camera, size, still, new Budget.Full()).observed())
                .isEqualTo(1);
        assertThat(network.requests)
                .allMatch(request -> fixedSide == 0 || request.inputSize().equals(new Size(fixedSide, fixedSide)));
    }
}
