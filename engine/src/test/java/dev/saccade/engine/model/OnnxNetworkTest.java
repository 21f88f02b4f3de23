package dev.saccade.engine.model;

import static dev.saccade.engine.model.TinyOnnx.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import dev.saccade.scene.Drive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each graph passes its input through in some exporter's form, so the right class is a pixel's strongest channel. */
class OnnxNetworkTest {
    private static final String CARD =
            "{\"onnx\": \"net.onnx\", \"channels\": \"rgb\", \"mean\": [0, 0, 0], \"std\": [1, 1, 1], \"classes\": [\"red\", \"green\", \"blue\"]}";

    @TempDir
    Path folder;

    private static TinyOnnx planar() {
        return new TinyOnnx(FLOAT, 1, 3, -1, -1);
    }

    static Stream<TinyOnnx> exports() {
        return Stream.of(
                planar().output("logits", FLOAT),
                planar().then("Relu").output("traced at one size", FLOAT, 1, 3, 360, 480),
                planar().then("Softmax", attribute("axis", 1)).output("probabilities", FLOAT),
                planar().then("ArgMax", attribute("axis", 1), attribute("keepdims", 0))
                        .output("ids", INT64),
                planar().then("ArgMax", attribute("axis", 1))
                        .then("Cast", attribute("to", FLOAT))
                        .output("ids", FLOAT),
                planar().then("MaxPool", attributes("kernel_shape", 8, 8), attributes("strides", 8, 8))
                        .output("coarse", FLOAT),
                planar().then("Transpose", attributes("perm", 0, 2, 3, 1)).output("last", FLOAT),
                new TinyOnnx(FLOAT, -1, -1, -1, -1).output("as from Optimum", FLOAT),
                new TinyOnnx(FLOAT16, -1, 3, -1, -1).output("half", FLOAT16),
                new TinyOnnx(FLOAT, 1, 3, 96, 96).output("fixed", FLOAT),
                new TinyOnnx(UINT8, 1, 65, 97, 3)
                        .then("Cast", attribute("to", FLOAT))
                        .output("raw", FLOAT),
                new TinyOnnx(UINT8, 1, -1, -1, 3)
                        .then("ArgMax", attribute("axis", 3))
                        .then("Cast", attribute("to", UINT8))
                        .output("ids", UINT8));
    }

    private Network load(TinyOnnx graph, String card) throws IOException {
        Files.write(folder.resolve("net.onnx"), graph.bytes());
        return OnnxNetwork.load(Files.writeString(folder.resolve("net.json"), card), Compute.ONE_CORE);
    }

    /** A request for the whole of a frame, at the frame's own size. */
    static InferenceRequest request(byte[] bgr, Size size, Deadline deadline) {
        Frame frame = new Frame() {
            @Override
            public Size size() {
                return size;
            }

            @Override
            public byte[] crop(Box box, Size scaled, boolean mirrored) {
                return bgr;
            }
        };
        return new InferenceRequest(frame, Box.of(size), size, false, deadline);
    }

    /** The labels in the middle of a red, a green and a blue stripe. */
    private static List<Integer> stripes(Network network, boolean plain) {
        Size size = new Size(300, 200);
        byte[] bgr = new byte[3 * size.area()];
        for (int at = 0; at < size.area(); at++) {
            bgr[3 * at + 2 - at % 300 / 100] = (byte) 200;
        }
        try (network;
                Segmenter segmenter = new Segmenter(
                        network, Settings.DEFAULT.withReuse(!plain).withPolish(!plain))) {
            CameraState camera = new CameraState("test");
            byte[] labels = null;
            for (int frame = 0; frame < 3; frame++) {
                labels = segmenter
                        .segment(camera, size, bgr, Budget.parse(plain ? "full" : "50%"))
                        .labels();
            }
            return List.of((int) labels[30_050], (int) labels[30_150], (int) labels[30_250]);
        }
    }

    @ParameterizedTest
    @MethodSource("exports")
    void everyFormGivesTheSameLabels(TinyOnnx graph) throws IOException {
        assertThat(stripes(load(graph, CARD), true)).containsExactly(0, 1, 2);
        assertThat(stripes(load(graph, CARD.replace("rgb", "BGR")), false)).containsExactly(2, 1, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneChannelIsTheSecondOfTwoClasses(boolean sigmoid) throws IOException {
        TinyOnnx graph = planar().then("ReduceMax", attributes("axes", 1));
        String card = CARD.replace(", \"blue\"", "")
                .replace("[0, 0, 0]", "[255, 100, 255]")
                .replace("[1, 1, 1]", "[30, 30, 30]");
        assertThat(stripes(load((sigmoid ? graph.then("Sigmoid") : graph).output("mask", FLOAT), card), true))
                .containsExactly(0, 1, 0);
    }

    @ParameterizedTest
    @CsvSource({"1, -1", "-1, -1", "-1, 1"})
    void aModelOfOneChannelIsGivenTheLuma(int second, int last) throws IOException {
        TinyOnnx graph = new TinyOnnx(FLOAT, 1, second, -1, last).output("mask", FLOAT);
        String card =
                "{\"onnx\": \"net.onnx\", \"channels\": \"Gray\", \"mean\": 90, \"std\": [2], \"classes\": [\"dark\", \"bright\"]}";
        assertThat(stripes(load(graph, card), true)).containsExactly(0, 1, 0);
        if (second == 1) {
            assertThat(stripes(load(graph, card.replace("Gray", "rgb")), true)).containsExactly(0, 1, 0);
        }
        assertThatThrownBy(() -> load(planar().output("out", FLOAT), card)).hasMessageContaining("three channels");
        assertThatThrownBy(() -> load(new TinyOnnx(FLOAT, 1, 1, -1, -1).output("out", FLOAT), CARD))
                .hasMessageContaining("\"grey\"");
    }

    @ParameterizedTest
    @MethodSource("exports")
    void outputsOfOneNameAreOneClass(TinyOnnx graph) throws IOException {
        Network network = load(
                graph, CARD.replace("\"blue\"]", "\"red\"], \"colours\": [\"#000001\", \"#000002\", \"#000003\"]"));
        assertThat(network.info().classes()).containsExactly("red", "green");
        assertThat(network.info().colours()).containsExactly("#000001", "#000002");
        assertThat(stripes(network, false)).containsExactly(0, 1, 0);
    }

    @Test
    void mergedProbabilitiesAreSummedAndDroppedOnesLeftOut() throws IOException {
        ClassMerger merger = new ClassMerger(Arrays.asList(null, "a", "b", "a"));
        float[] probabilities = {0.1f, 0.25f, 0.4f, 0.25f};
        float[] logits = new float[4];
        IntStream.range(0, 4).forEach(i -> logits[i] = (float) Math.log(probabilities[i]));
        assertThat(merger.merge(new Scores(Scores.Kind.PROBABILITIES, new Size(1, 1), 4, probabilities))
                        .values())
                .startsWith(0.5f, 0.4f);
        assertThat(Math.exp(merger.merge(new Scores(Scores.Kind.LOGITS, new Size(1, 1), 4, logits))
                        .values()[0]))
                .isBetween(0.4999, 0.5001);

        String dropsRed = CARD.replace("\"red\"", "null");
        assertThat(stripes(load(planar().output("out", FLOAT), dropsRed), true)).endsWith(0, 1);
        assertThatThrownBy(() ->
                        load(planar().then("ArgMax", attribute("axis", 1)).output("ids", INT64), dropsRed))
                .hasMessageContaining("no scores");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLetterboxKeepsTheFramesShapeAndIsCutOffAgain(boolean centred) throws IOException {
        TinyOnnx graph = new TinyOnnx(FLOAT, 1, 3, 96, 96).output("fixed", FLOAT);
        String card = CARD.replace("}", ", \"letterbox\": {\"centred\": " + centred + ", \"fill\": 114}}");
        assertThat(new Letterbox(centred, 114).place(new Size(300, 200), new Size(96, 96), 1))
                .isEqualTo(new Box(0, centred ? 16 : 0, 96, 64));
        assertThat(new Letterbox(centred, 114).surround(new byte[] {1, 2, 3}, new Box(1, 0, 1, 1), new Size(2, 1)))
                .containsExactly(114, 114, 114, 1, 2, 3);
        byte[] red = new byte[3 * 96 * 96];
        IntStream.range(0, 96 * 96).forEach(at -> red[3 * at + 2] = 7);
        try (Network network = load(graph, card)) {
            Frame frame = request(red, new Size(300, 200), Deadline.NONE).frame();
            Scores scores = network.runner()
                    .run(new InferenceRequest(frame, new Box(0, 0, 300, 200), new Size(96, 96), false, Deadline.NONE))
                    .orElseThrow();
            assertThat(scores.size()).isEqualTo(new Size(96, 64));
            assertThat(Arrays.copyOf(scores.values(), 96 * 64)).containsOnly(7);
        }
        assertThat(stripes(load(graph, card), false)).containsExactly(0, 1, 2);
    }

    @Test
    void aSmallFrameIsEnlargedOnlyIfTheCardSaysSo() throws IOException {
        String card = CARD.replace("}", ", \"size\": [600, 400]}");
        try (Network usual = load(planar().output("out", FLOAT), card)) {
            Network enlarging = load(planar().output("out", FLOAT), card.replace("}", ", \"enlarge\": true}"));
            assertThat(usual.info().workingSize(new Size(300, 200))).isEqualTo(new Size(300, 200));
            assertThat(enlarging.info().workingSize(new Size(300, 200))).isEqualTo(new Size(600, 400));
            assertThat(enlarging.info().id()).isNotEqualTo(usual.info().id());
            assertThat(stripes(enlarging, false)).containsExactly(0, 1, 2);
        }
    }

    @Test
    void aSizeThatHasBeenSeenIsReadIntoTheSameMemory() throws IOException {
        try (Network network = load(planar().then("Relu").output("out", FLOAT), CARD)) {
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
        try (Network network = load(graph.output("out", FLOAT), CARD)) {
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
        try (Network network = load(graph, CARD.replace("{", "{\"context\": 10, \"temperature\": 3,"))) {
            assertThat(network.info().outputStride()).isEqualTo(32);
            assertThat(network.info().windowStep()).isEqualTo(32);
            assertThat(network.info().contextPixels()).isEqualTo(10);
            assertThat(network.info().temperature()).isEqualTo(3);
        }
    }

    @Test
    void severalOutputsNeedOneNamed() throws IOException {
        TinyOnnx graph = planar().output("main", FLOAT).then("Neg").output("aux", FLOAT);
        assertThatThrownBy(() -> load(graph, CARD))
                .hasMessageContaining("\"output\"")
                .hasMessageContaining("main, aux");
        assertThat(stripes(load(graph, CARD.replace("{", "{\"output\": \"main\",")), true))
                .containsExactly(0, 1, 2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"channels\"|\"chanels\"|unknown field \"chanels\"",
                "\"channels\": \"rgb\",|''|add \"channels\"",
                "\"mean\": [0, 0, 0],|''|add \"mean\"",
                "\"blue\"|\"blue\", \"black\"|names 4 classes, but the model's output has 3",
                "[1, 1, 1]|[0.229, 0.224, 0.225]|multiply",
                "[1, 1, 1]|\"one\"|\"std\" is",
                "{|{\"temperature\": 0,|\"temperature\" must be above 0",
                "net.onnx|gone.onnx|gone.onnx",
                "net.onnx|net.json|ONNX Runtime cannot run",
                "]}|]|not JSON at line 1",
                "{|{\"tuning\": {\"sigma\": 1},|tuning"
            })
    void aWrongCardIsRefusedWithItsCause(String from, String to, String message) {
        assertThatThrownBy(() -> load(planar().output("out", FLOAT), CARD.replace(from, to)))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aCardLoadsAsEditorsSaveIt(String encoding) throws IOException {
        Path file = Files.write(
                folder.resolve("saved.json"),
                ("\uFEFF// mine\r\n" + CARD.replace("]}", ",],\r\n}")).getBytes(encoding));
        assertThat(ModelCard.read(file)).isEqualTo(ModelCard.parse(CARD.getBytes(UTF_8), "clean"));
    }

    @Test
    void aDraftLeavesOpenWhatTheGraphCannotTell() throws IOException {
        Path onnx = Files.write(
                folder.resolve("net.onnx"), planar().output("out", FLOAT).bytes());
        assertThatThrownBy(() -> OnnxNetwork.load(onnx, Compute.ONE_CORE)).hasMessageContaining("needs a card");
        Inspection inspection = Inspection.of(onnx, Compute.ONE_CORE);
        assertThat(String.join("\n", inspection.findings())).contains("NCHW", "logits, 3 channel(s) first", " ms ");
        Files.writeString(folder.resolve("net.json"), inspection.draft());
        assertThatThrownBy(() -> OnnxNetwork.load(onnx, Compute.ONE_CORE)).hasMessageContaining("add \"channels\"");
    }

    @ParameterizedTest
    @CsvSource({"1, 30%", "4, 30%", "4, full"})
    void oneNetworkGivesTheSameMasksAsLogitsAndAsSoftmax(int stride, String budget) throws IOException {
        String card = CARD.replace("[1, 1, 1]", "[8, 8, 8]");
        Supplier<TinyOnnx> graph = () -> planar().then(
                        "MaxPool", attributes("kernel_shape", stride, stride), attributes("strides", stride, stride));
        Segmentation logits = lastOfADrive(load(graph.get().output("out", FLOAT), card), budget);
        Segmentation softmax = lastOfADrive(
                load(graph.get().then("Softmax", attribute("axis", 1)).output("out", FLOAT), card), budget);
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
        Network network = load(planar().then("Relu").output("out", FLOAT), CARD);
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
