package dev.saccade.engine.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.probe.Budget;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Sources of unaries that are written by hand, using only the public API. */
class OwnNetworkTest {
    private static final Size SIZE = new Size(480, 360);
    private static final Drive DRIVE = new Drive(1, 480, 360);

    private static Network network(ModelInfo info, Network.Runner runner) {
        return new Network() {
            @Override
            public ModelInfo info() {
                return info;
            }

            @Override
            public Runner runner() {
                return runner;
            }
        };
    }

    private static Segmentation lastOfFiveFrames(Network network) {
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
            return IntStream.range(0, 5)
                    .mapToObj(frame -> segmenter.segment(
                            camera, SIZE, DRIVE.at(frame / 30.0).bgr(), Budget.parse("20%")))
                    .toList()
                    .get(4);
        }
    }

    @Test
    void theExampleFindsTheTrees() {
        byte[] labels = lastOfFiveFrames(new OwnNetwork()).labels();
        byte[] truth = DRIVE.at(4 / 30.0).labels();
        int tree = Kind.TREE.id();
        long both = IntStream.range(0, labels.length)
                .filter(at -> labels[at] == 1 && truth[at] == tree)
                .count();
        long either = IntStream.range(0, labels.length)
                .filter(at -> labels[at] == 1 || truth[at] == tree)
                .count();
        // Colour alone is a rough guide, and finds other green things too.
        assertThat((double) both / either).isGreaterThan(0.6);
    }

    @Test
    void aSourceGetsTheRegionAtSizesThatItTakes() {
        ModelInfo info = ModelInfo.builder("by-position", List.of("left", "right"))
                .inputMultiple(14)
                .outputStride(7)
                .minInputSide(112)
                .build();
        Set<Box> regions = new HashSet<>();
        Segmentation result = lastOfFiveFrames(network(info, request -> {
            Size input = request.inputSize();
            assertThat(List.of(input.width(), input.height())).allMatch(side -> side % 14 == 0 && side >= 112);
            regions.add(request.region());
            Size out = new Size(input.width() / 7, input.height() / 7);
            float[] ids = new float[out.area()];
            for (int at = 0; at < ids.length; at++) {
                double x = request.region().left()
                        + (at % out.width() + 0.5) * request.region().width() / out.width();
                ids[at] = x > request.frame().size().width() / 2.0 ? 1 : 0;
            }
            return Optional.of(new Scores(Scores.Kind.IDS, out, 2, ids));
        }));
        assertThat(regions).hasSizeGreaterThan(1);
        for (int row = 0; row < 360; row++) {
            assertThat(result.labels()[row * 480 + 200]).isZero();
            assertThat(result.labels()[row * 480 + 280]).isOne();
        }
    }

    @Test
    void aSourceThatBreaksItsContractIsToldHow() {
        ModelInfo info = new OwnNetwork().info();
        Size one = new Size(1, 1);
        Map<String, Network.Runner> broken = Map.of(
                "no deadline", request -> Optional.empty(),
                "names 2 classes, but its scores have 3",
                        request -> Optional.of(new Scores(Scores.Kind.LOGITS, one, 3, new float[3])),
                "needs 2 values, but has 1",
                        request -> Optional.of(new Scores(Scores.Kind.LOGITS, one, 2, new float[1])),
                "holds 7.0", request -> Optional.of(new Scores(Scores.Kind.IDS, one, 2, new float[] {7})));
        broken.forEach((message, runner) -> assertThatThrownBy(() -> lastOfFiveFrames(network(info, runner)))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(message));
        assertThatThrownBy(() -> ModelInfo.builder("lonely", List.of("one")).build())
                .hasMessageContaining("2 to 255 classes");
    }
}
