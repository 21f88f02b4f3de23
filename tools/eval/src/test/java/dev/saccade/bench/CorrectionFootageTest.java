package dev.saccade.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.saccade.bench.ClickTrials.Score;
import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.hint.HintStatus;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Corrections on real footage, where frames are far apart. */
@Tag("slow")
class CorrectionFootageTest {
    private static final Path DATA = Path.of(System.getProperty("saccade.root"), "../shared/data");
    private static final String ROUNDABOUT = "objects/roundabout-car/images";
    private static final String HIGHWAY = "objects/highway-cars/images";
    private static final int SIGN = 6;

    private final Network network = OnnxNetwork.bundled(Compute.ONE_CORE);
    private final Segmenter segmenter = new Segmenter(network, Settings.DEFAULT);
    private final CameraState camera = new CameraState("test");
    private long nowNs;

    @BeforeAll
    static void needsData() {
        assumeTrue(Files.exists(DATA) || "true".equals(System.getenv("CI")), "there is no ../shared");
    }

    @AfterEach
    void close() {
        segmenter.close();
        network.close();
    }

    private List<HintStatus> show(String folder, int frame, double secondsLater) throws IOException {
        nowNs += (long) (secondsLater * 1e9);
        try (Stream<Path> files = Files.list(DATA.resolve(folder))) {
            byte[] image = Files.readAllBytes(files.sorted().toList().get(frame));
            return segmenter.segment(camera, image, Budget.parse("auto"), nowNs).hints();
        }
    }

    /** Clicks on a frame, and shows the three after it. */
    private HintStatus click(String folder, int frame, float x, float y) throws IOException {
        show(folder, frame - 1, 0.04);
        show(folder, frame, 0.04);
        camera.addHint(Hint.of("a", SIGN, x, y), 0);
        show(folder, frame + 1, 0.04);
        show(folder, frame + 2, 0.04);
        HintStatus status = show(folder, frame + 3, 0.04).get(0);
        assertThat(status.state()).isEqualTo(HintStatus.State.APPLIED);
        return status;
    }

    private List<Score> atEveryFifthFrame(String clip) throws IOException {
        return new ClickTrials(DATA.resolve(clip), 0, 5)
                .run(segmenter, network.info().classes().size());
    }

    @Test
    void aPanThatIsTooFastForTheFlowKeepsTheCorrection() throws IOException {
        assertThat(atEveryFifthFrame("objects/roundabout-car")).hasSize(3).allMatch(score -> score.iou() > 60);
    }

    @Test
    void carsThatPassTooFastToFollowDoNotHandTheCorrectionOn() throws IOException {
        assertThat(atEveryFifthFrame("objects/highway-cars"))
                .hasSizeGreaterThan(5)
                .allMatch(score -> score.backgroundAfter() < 1);
    }

    @Test
    void aCutToASimilarStreetEndsIt() throws IOException {
        click("camvid/val", 20, 0.5f, 0.9f);
        assertThat(show("camvid/train", 200, 0.04).get(0).reason()).contains(HintStatus.Reason.SCENE_CUT);
    }

    @Test
    void aSlowCarIsKnownAgainAfterAGap() throws IOException {
        float area = click(ROUNDABOUT, 10, 0.39f, 0.55f).area();
        assertThat(show(ROUNDABOUT, 19, 2).get(0).area()).isBetween(0.8f * area, 1.2f * area);
    }

    @Test
    void aSimilarCarInItsPlaceAfterAGapIsNotTakenForIt() throws IOException {
        click(HIGHWAY, 115, 0.63f, 0.35f);
        assertThat(show(HIGHWAY, 159, 2).get(0).state()).isEqualTo(HintStatus.State.ENDED);
    }

    @Test
    void aClickOnAPlainDoorTakesTheWholeCar() throws IOException {
        assertThat(click("camvid/val", 45, 0.895f, 0.65f).area()).isGreaterThan(0.03f);
    }

    @Test
    void aParkedCarIsTakenWithoutTheOneThatDrivesPastAndLeavesAlone() throws IOException {
        assertThat(click(ROUNDABOUT, 15, 0.2f, 0.45f).area()).isBetween(0.01f, 0.06f);
        List<HintStatus> fates = new ArrayList<>();
        for (int frame = 19; frame < 40; frame++) {
            fates.addAll(show(ROUNDABOUT, frame, 0.04));
        }
        assertThat(fates.get(fates.size() - 1).reason()).contains(HintStatus.Reason.LEFT);
    }
}
