package dev.saccade.engine.model;

import static dev.saccade.engine.model.ColourModels.CARD;
import static dev.saccade.engine.model.ColourModels.load;
import static dev.saccade.engine.model.ColourModels.planar;
import static dev.saccade.engine.model.ColourModels.request;
import static dev.saccade.engine.model.ColourModels.stripes;
import static dev.saccade.engine.model.TinyOnnx.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import dev.saccade.scene.Drive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms that a graph's inputs and outputs may take, and a network's life. */
class OnnxNetworkTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.saccade.engine.model.ColourModels#exports")
    void everyFormGivesTheSameLabels(TinyOnnx graph) throws IOException {
        assertThat(stripes(load(folder, graph, CARD), true)).containsExactly(0, 1, 2);
        assertThat(stripes(load(folder, graph, CARD.replace("rgb", "BGR")), false))
                .containsExactly(2, 1, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneChannelIsTheSecondOfTwoClasses(boolean sigmoid) throws IOException {
        TinyOnnx graph = planar().then("ReduceMax", attributes("axes", 1));
        String card = CARD.replace(", \"blue\"", "")
                .replace("[0, 0, 0]", "[255, 100, 255]")
                .replace("[1, 1, 1]", "[30, 30, 30]");
        assertThat(stripes(load(folder, (sigmoid ? graph.then("Sigmoid") : graph).output("mask", FLOAT), card), true))
                .containsExactly(0, 1, 0);
    }

    @ParameterizedTest
    @CsvSource({"1, -1", "-1, -1", "-1, 1"})
    void aModelOfOneChannelIsGivenTheLuma(int second, int last) throws IOException {
        TinyOnnx graph = new TinyOnnx(FLOAT, 1, second, -1, last).output("mask", FLOAT);
        String card =
                "{\"onnx\": \"net.onnx\", \"channels\": \"Gray\", \"mean\": 90, \"std\": [2], \"classes\": [\"dark\", \"bright\"]}";
        assertThat(stripes(load(folder, graph, card), true)).containsExactly(0, 1, 0);
        if (second == 1) {
            assertThat(stripes(load(folder, graph, card.replace("Gray", "rgb")), true))
                    .containsExactly(0, 1, 0);
        }
        assertThatThrownBy(() -> load(folder, planar().output("out", FLOAT), card))
                .hasMessageContaining("three channels");
        assertThatThrownBy(() -> load(folder, new TinyOnnx(FLOAT, 1, 1, -1, -1).output("out", FLOAT), CARD))
                .hasMessageContaining("\"grey\"");
    }

    @Test
    void aSizeThatHasBeenSeenIsReadIntoTheSameMemory() throws IOException {
        try (Network network = load(folder, planar().then("Relu").output("out", FLOAT), CARD)) {
            Network.Runner runner = network.runner();
            float[] memory = null;
            for (int call = 0; call < 6; call++) {
                Size size = call % 2 == 0 ? new Size(64, 32) : new Size(16, 48);
                byte[] bgr = new byte[3 * size.area()];
                bgr[3 * size.area() - 3] = (byte) (10 + call);
                float[] values = runner.run(request(bgr, size, Deadline.NONE))
                        .orElseThrow()
                        .values();
                assertThat(values[3 * size.area() - 1]).isEqualTo(10 + call);
                assertThat(values == memory).isEqualTo(call > 2);
                memory = values;
            }
        }
    }

    @Test
    void theMultipleThatAGraphNeedsIsFoundByTrying() throws IOException {
        try (Network network = load(
                folder,
                planar().then("SpaceToDepth", attribute("blocksize", 32))
                        .then("DepthToSpace", attribute("blocksize", 32))
                        .output("out", FLOAT),
                CARD)) {
            assertThat(network.info().inputMultiple()).isEqualTo(32);
            assertThat(network.info().workingSize(new Size(480, 360))).isEqualTo(new Size(480, 352));
        }
    }

    /** Like many decoders, this graph resizes a map at a sixteenth of the size, rounded up, to the input's shape. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void scoresStayInPlaceWhenTheSidesDoNotDivide(boolean channelsLast) throws IOException {
        TinyOnnx graph = planar().aside("shape", "Shape", "in")
                .then(
                        "MaxPool",
                        attributes("kernel_shape", 16, 16),
                        attributes("strides", 16, 16),
                        attribute("ceil_mode", 1))
                .then("Resize", inputs("", "", "shape"));
        if (channelsLast) {
            graph.then("Transpose", attributes("perm", 0, 2, 3, 1));
        }
        Size size = new Size(196, 68);
        byte[] bgr = new byte[3 * size.area()];
        float[] expected = new float[3 * size.area()];
        for (int y = 48; y < 64; y++) {
            for (int at = y * size.width() + 176; at < y * size.width() + 192; at++) {
                bgr[3 * at] = 100;
                expected[2 * size.area() + at] = 100;
            }
        }
        try (Network network = load(folder, graph.output("out", FLOAT), CARD)) {
            Network.Runner runner = network.runner();
            // A larger, bright picture first, so that padding which is not cleared would show.
            byte[] bright = new byte[3 * 256 * 256];
            Arrays.fill(bright, (byte) 200);
            runner.run(request(bright, new Size(256, 256), Deadline.NONE));
            for (int call = 0; call < 2; call++) {
                Scores scores = runner.run(request(bgr, size, Deadline.NONE)).orElseThrow();
                assertThat(scores.size()).isEqualTo(size);
                assertThat(Arrays.copyOf(scores.values(), expected.length)).isEqualTo(expected);
            }
        }
    }

    @Test
    void theStrideComesFromTheGraphAndTheContextAndTemperatureFromTheCard() throws IOException {
        TinyOnnx graph = planar().then("MaxPool", attributes("kernel_shape", 32, 32), attributes("strides", 32, 32))
                .output("coarse", FLOAT);
        try (Network network = load(folder, graph, CARD.replace("{", "{\"context\": 10, \"temperature\": 3,"))) {
            assertThat(network.info().outputStride()).isEqualTo(32);
            assertThat(network.info().windowStep()).isEqualTo(32);
            assertThat(network.info().contextPixels()).isEqualTo(10);
            assertThat(network.info().temperature()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 30%", "4, 30%", "4, full"})
    void oneNetworkGivesTheSameMasksAsLogitsAndAsSoftmax(int stride, String budget) throws IOException {
        String card = CARD.replace("[1, 1, 1]", "[8, 8, 8]");
        Supplier<TinyOnnx> graph = () -> planar().then(
                        "MaxPool", attributes("kernel_shape", stride, stride), attributes("strides", stride, stride));
        Segmentation logits = lastOfADrive(load(folder, graph.get().output("out", FLOAT), card), budget);
        Segmentation softmax = lastOfADrive(
                load(folder, graph.get().then("Softmax", attribute("axis", 1)).output("out", FLOAT), card), budget);
        int area = logits.size().area();
        // Rounding in the softmax and its logarithm may tip a near tie, which polish then spreads to its neighbours.
        assertThat(IntStream.range(0, area)
                        .filter(at -> logits.labels()[at] != softmax.labels()[at])
                        .count())
                .isLessThan(area / 500);
        assertThat(IntStream.range(0, area)
                        .map(at -> Math.abs((logits.confidence()[at] & 255) - (softmax.confidence()[at] & 255)))
                        .average()
                        .orElseThrow())
                .isLessThan(0.2);
    }

    /** A budget of {@code full} runs the plain model. */
    private static Segmentation lastOfADrive(Network network, String budget) {
        boolean plain = budget.equals("full");
        Settings settings =
                Settings.DEFAULT.withConfidence(true).withReuse(!plain).withPolish(!plain);
        try (network;
                Segmenter segmenter = new Segmenter(network, settings)) {
            CameraState camera = new CameraState("test");
            Segmentation result = null;
            for (int frame = 0; frame < 4; frame++) {
                byte[] bgr = new Drive(1, 320, 240).at(frame / 30.0).bgr();
                // Channels that tie exactly would make the best class a matter of rounding.
                for (int at = 0; at < bgr.length; at++) {
                    bgr[at] = (byte) Math.min(255, (bgr[at] & 255) / 3 * 3 + at % 3);
                }
                result = segmenter.segment(camera, new Size(320, 240), bgr, Budget.parse(budget));
            }
            return result;
        }
    }

    @Test
    void closingWaitsForARunningCallAndRefusesLaterOnes() throws Exception {
        Network network = load(folder, planar().then("Relu").output("out", FLOAT), CARD);
        Size size = new Size(64, 64);
        Semaphore started = new Semaphore(0);
        Semaphore mayGoOn = new Semaphore(0);
        // The runner sets its alarm just before it uses the session, so this holds it at that point.
        Deadline pausing = new Deadline() {
            @Override
            public long remainingNanos() {
                return Long.MAX_VALUE;
            }

            @Override
            public Alarm onExpiry(Runnable action) {
                started.release();
                mayGoOn.acquireUninterruptibly();
                return () -> {};
            }
        };
        Network.Runner runner = network.runner();
        FutureTask<Optional<Scores>> call =
                new FutureTask<>(() -> runner.run(request(new byte[3 * size.area()], size, pausing)));
        new Thread(call).start();
        started.acquire();

        Thread closer = new Thread(network::close);
        closer.start();
        while (closer.getState() == Thread.State.RUNNABLE) {
            Thread.sleep(1);
        }
        mayGoOn.release();
        assertThat(call.get()).isPresent();
        closer.join();

        assertThatThrownBy(() -> runner.run(request(new byte[3 * size.area()], size, Deadline.NONE)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("network is closed");
        network.close();
    }
}
