package dev.saccade.engine.model;

import static dev.saccade.engine.model.TinyTflite.FLOAT;
import static dev.saccade.engine.model.TinyTflite.INT32;
import static dev.saccade.engine.model.TinyTflite.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Size;
import dev.saccade.tflite.TfliteException;
import dev.saccade.tflite.TfliteImport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TfliteTest {
    private static final int ADD = 0;
    private static final int AVERAGE_POOL = 1;
    private static final int CONV = 3;
    private static final int MAX_POOL = 17;
    private static final int RELU6 = 21;
    private static final int RESHAPE = 22;
    private static final int RESIZE_BILINEAR = 23;
    private static final int SOFTMAX = 25;
    private static final int PAD = 34;
    private static final int MEAN = 40;
    private static final int SUB = 41;
    private static final int ARG_MAX = 56;
    private static final int TRANSPOSE_CONV = 67;
    private static final int TILE = 69;
    private static final int RESIZE_NEAREST = 97;
    private static final String CARD = """
            {"tflite": "net.tflite", "channels": "rgb", "mean": [0, 0, 0], "std": [1, 1, 1], "classes": ["red", "green", "blue"]}""";

    @TempDir
    Path folder;

    /** Takes each fourth pixel's colour as its scores, enlarges them, and gives the best. A byte b stands for (b - 128) / 2. */
    private static byte[] segmenter(int type, int side, Map<Integer, Integer> resizeOptions) {
        TinyTflite graph = new TinyTflite();
        float scale = type == FLOAT ? 0 : 0.5f;
        int zero = type == UINT8 ? 128 : 0;
        int small = (side + 3) / 4;
        int one = type == FLOAT ? 1 : zero + 100;
        int input = graph.tensor(type, List.of(1, side, side, 3), scale, zero);
        int weights = graph.tensor(
                type, List.of(3, 1, 1, 3), scale / 50, zero, one, zero, zero, zero, one, zero, zero, zero, one);
        int scores = graph.operator(
                CONV,
                Map.of(1, 4, 2, 4),
                List.of(input, weights, -1),
                graph.tensor(type, List.of(1, small, small, 3), scale, zero));
        int size = graph.tensor(INT32, List.of(2), 0, 0, side, side);
        int large = graph.operator(
                RESIZE_BILINEAR,
                resizeOptions,
                List.of(scores, size),
                graph.tensor(type, List.of(1, side, side, 3), scale, zero));
        int axis = graph.tensor(INT32, List.of(), 0, 0, 3);
        graph.operator(ARG_MAX, Map.of(), List.of(large, axis), graph.tensor(INT32, List.of(1, side, side), 0, 0));
        return graph.bytes();
    }

    private OnnxNetwork load(byte[] tflite, String card) throws IOException {
        Files.writeString(folder.resolve("net.json"), card);
        return OnnxNetwork.load(Files.write(folder.resolve("net.tflite"), tflite), Compute.ONE_CORE);
    }

    /** On a picture whose red is twice the column. */
    private static Scores scoresOfARamp(Network network, Size size) {
        byte[] bgr = new byte[3 * size.area()];
        for (int at = 0; at < size.area(); at++) {
            bgr[3 * at + 2] = (byte) (2 * (at % size.width()));
        }
        try (network) {
            return network.runner()
                    .run(ColourModels.request(bgr, size, Deadline.NONE))
                    .orElseThrow();
        }
    }

    /** Cell 5 covers the columns 20 to 23. The convolution reads column 20, and a resize by centres takes that for 21.5. */
    @ParameterizedTest
    @CsvSource({"0, 64, 3, 40", "0, 64, 0, 43", "0, 65, 2, 43", "3, 64, 3, -44", "3, 64, 0, -42.5", "9, 65, 2, -42.5"})
    void theInputIsFreedAndEachScoreLiesWhereTheFinalResizePutIt(int type, int side, int option, float expected)
            throws IOException {
        OnnxNetwork network = load(segmenter(type, side, option == 0 ? Map.of() : Map.of(option, 1)), CARD);
        assertThat(network.info().fixedInput()).isEmpty();
        assertThat(network.info().outputStride()).isEqualTo(4);
        Scores scores = scoresOfARamp(network, new Size(112, 48));
        assertThat(scores.kind()).isEqualTo(Scores.Kind.LOGITS);
        assertThat(scores.size()).isEqualTo(new Size(28, 12));
        assertThat(scores.values()[28 + 5]).isCloseTo(expected, within(1e-3f));
    }

    @Test
    void aCardMayGiveTheRealValuesOfAQuantisedInput() throws IOException {
        String card = CARD.replace("0, 0, 0", "128, 128, 128").replace("1, 1, 1", "2, 2, 2");
        assertThat(scoresOfARamp(load(segmenter(UINT8, 64, Map.of(3, 1)), card), new Size(64, 32))
                        .values()[5])
                .isEqualTo(-44);
    }

    @Test
    void aPoolOverTheWholeImageStaysSoAtAnotherSize() throws IOException {
        TinyTflite graph = new TinyTflite();
        List<Integer> image = List.of(1, 64, 64, 3);
        int input = graph.tensor(FLOAT, image, 0, 0);
        int mean = graph.operator(
                AVERAGE_POOL,
                Map.of(1, 64, 2, 64, 3, 64, 4, 64),
                List.of(input),
                graph.tensor(FLOAT, List.of(1, 1, 1, 3), 0, 0));
        int tiled = graph.operator(
                TILE,
                Map.of(),
                List.of(mean, graph.tensor(INT32, List.of(4), 0, 0, 1, 64, 64, 1)),
                graph.tensor(FLOAT, image, 0, 0));
        graph.operator(ADD, Map.of(), List.of(input, tiled), graph.tensor(FLOAT, image, 0, 0));
        assertThat(scoresOfARamp(load(graph.bytes(), CARD), new Size(128, 16)).values())
                .startsWith(127, 129, 131);
    }

    @Test
    void aValueForEachPositionKeepsTheSizeFixed() throws IOException {
        TinyTflite graph = new TinyTflite();
        List<Integer> image = List.of(1, 64, 64, 3);
        int input = graph.tensor(FLOAT, image, 0, 0);
        int byColumn =
                graph.tensor(FLOAT, List.of(64, 1), 0, 0, IntStream.range(0, 64).toArray());
        graph.operator(ADD, Map.of(), List.of(input, byColumn), graph.tensor(FLOAT, image, 0, 0));
        OnnxNetwork network = load(graph.bytes(), CARD);
        assertThat(network.info().fixedInput()).contains(new Size(64, 64));
        assertThat(scoresOfARamp(network, new Size(64, 64)).values()).startsWith(0, 3, 6);
    }

    @Test
    void theFilesOwnSizeIsTheWorkingAreaAndACardMayKeepIt() throws IOException {
        byte[] file = segmenter(UINT8, 512, Map.of());
        try (OnnxNetwork network = load(file, CARD)) {
            assertThat(network.info().workingPixels()).isEqualTo(512 * 512);
        }
        for (String field : List.of("\"fixed\": true", "\"letterbox\": {\"centered\": true, \"fill\": 0}")) {
            try (OnnxNetwork network = load(file, CARD.replace("}", ", " + field + "}"))) {
                assertThat(network.info().fixedInput()).contains(new Size(512, 512));
            }
            assertThat(Inspection.of(CardFiles.read(folder.resolve("net.json")), Compute.ONE_CORE)
                            .findings())
                    .anyMatch(line -> line.contains("fixed at 512x512"));
        }
    }

    /** An operator that reduces the input, and a resize that adds its result to the input again. */
    private static byte[] withContext(int code, Map<Integer, Integer> options, int side) {
        TinyTflite graph = new TinyTflite();
        List<Integer> image = List.of(1, 256, 256, 3);
        int input = graph.tensor(FLOAT, image, 0, 0);
        int small = graph.operator(code, options, List.of(input), graph.tensor(FLOAT, List.of(1, side, side, 3), 0, 0));
        int size = graph.tensor(INT32, List.of(2), 0, 0, 256, 256);
        int large =
                graph.operator(RESIZE_BILINEAR, Map.of(3, 1), List.of(small, size), graph.tensor(FLOAT, image, 0, 0));
        graph.operator(ADD, Map.of(), List.of(input, large), graph.tensor(FLOAT, image, 0, 0));
        return graph.bytes();
    }

    @Test
    void aDeepStrideOrAWidePoolLimitsTheSizes() throws IOException {
        try (OnnxNetwork network = load(withContext(MAX_POOL, Map.of(1, 32, 2, 32, 3, 32, 4, 32), 8), CARD)) {
            assertThat(network.info().inputMultiple()).isEqualTo(32);
        }
        try (OnnxNetwork network = load(withContext(AVERAGE_POOL, Map.of(1, 16, 2, 16, 3, 192, 4, 192), 5), CARD)) {
            assertThat(network.info().fixedInput()).contains(new Size(256, 256));
        }
    }

    @Test
    void aSoftmaxBeforeTheFinalResizeGivesProbabilities() throws IOException {
        TinyTflite graph = new TinyTflite();
        List<Integer> image = List.of(1, 64, 64, 3);
        int input = graph.tensor(FLOAT, image, 0, 0);
        int shares = graph.operator(
                SOFTMAX, Map.of(0, Float.floatToIntBits(0.5f)), List.of(input), graph.tensor(FLOAT, image, 0, 0));
        int size = graph.tensor(INT32, List.of(2), 0, 0, 128, 128);
        graph.operator(
                RESIZE_BILINEAR,
                Map.of(3, 1),
                List.of(shares, size),
                graph.tensor(FLOAT, List.of(1, 128, 128, 3), 0, 0));
        Scores scores = scoresOfARamp(load(graph.bytes(), CARD), new Size(64, 64));
        assertThat(scores.kind()).isEqualTo(Scores.Kind.PROBABILITIES);
        assertThat(scores.values()[1]).isCloseTo((float) (Math.E / (Math.E + 2)), within(1e-5f));
    }

    @Test
    void padNearestMeanSubAndTransposedConvolutionMoveValuesAsTfliteDoes() throws IOException {
        TinyTflite graph = new TinyTflite();
        List<Integer> image = List.of(1, 64, 64, 3);
        int input = graph.tensor(FLOAT, image, 0, 0);
        int mean = graph.operator(
                MEAN,
                Map.of(0, 1),
                List.of(input, graph.tensor(INT32, List.of(2), 0, 0, 1, 2)),
                graph.tensor(FLOAT, List.of(1, 1, 1, 3), 0, 0));
        mean = graph.operator(RESHAPE, Map.of(), List.of(mean), graph.tensor(FLOAT, List.of(1, 3), 0, 0));
        int centred = graph.operator(SUB, Map.of(), List.of(input, mean), graph.tensor(FLOAT, image, 0, 0));
        int half = graph.operator(
                RESIZE_NEAREST,
                Map.of(),
                List.of(centred, graph.tensor(INT32, List.of(2), 0, 0, 32, 32)),
                graph.tensor(FLOAT, List.of(1, 32, 32, 3), 0, 0));
        int padded = graph.operator(
                PAD,
                Map.of(),
                List.of(half, graph.tensor(INT32, List.of(4, 2), 0, 0, 0, 0, 0, 0, 1, 0, 0, 0)),
                graph.tensor(FLOAT, List.of(1, 32, 33, 3), 0, 0));
        // The first output is the first input times 1 in the left column of two, and times 10 in the right.
        int[] weights = Arrays.copyOf(new int[] {1, 0, 0, 10, 0, 0}, 3 * 2 * 2 * 3);
        graph.operator(
                TRANSPOSE_CONV,
                Map.of(1, 2, 2, 2),
                List.of(
                        graph.tensor(INT32, List.of(4), 0, 0, 1, 64, 66, 3),
                        graph.tensor(FLOAT, List.of(3, 2, 2, 3), 0, 0, weights),
                        padded),
                graph.tensor(FLOAT, List.of(1, 64, 66, 3), 0, 0));
        assertThat(scoresOfARamp(load(graph.bytes(), CARD), new Size(64, 64)).values())
                .startsWith(0, 0, -63, -630, -59, -590);
    }

    @Test
    void anActivationCutsWhatAQuantisedRangeLetsThrough() throws IOException {
        TinyTflite graph = new TinyTflite();
        List<Integer> image = List.of(1, 64, 64, 3);
        int input = graph.tensor(UINT8, image, 1, 3);
        graph.operator(RELU6, Map.of(), List.of(input), graph.tensor(UINT8, image, 1, 3));
        assertThat(scoresOfARamp(load(graph.bytes(), CARD), new Size(64, 64)).values())
                .startsWith(0, 0, 1, 3, 5, 6, 6);
    }

    @Test
    void everyOperatorThatCannotBeImportedIsNamed() {
        TinyTflite graph = new TinyTflite();
        int last = graph.tensor(FLOAT, List.of(1, 64, 64, 3), 0, 0);
        for (int code : List.of(150, 47, 999)) {
            last = graph.operator(code, Map.of(), List.of(last), graph.tensor(FLOAT, List.of(1, 64, 64, 3), 0, 0));
        }
        assertThatThrownBy(() -> load(graph.bytes(), CARD))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("net.tflite uses GELU, EXP, operator 999");
        assertThatThrownBy(() -> load(CARD.getBytes(UTF_8), CARD)).hasMessageContaining("is not a TFLite file");
    }

    @Test
    void aDamagedFileIsImportedOrRefusedWithAReason() {
        byte[] whole = segmenter(UINT8, 64, Map.of());
        int refused = 0;
        for (int at = 0; at < whole.length; at++) {
            for (int value : List.of(0, 0x7F, 0xFF)) {
                byte[] damaged = whole.clone();
                damaged[at] = (byte) value;
                try {
                    assertThat(TfliteImport.toOnnx(damaged, false).length).isLessThan(1 << 20);
                } catch (TfliteException e) {
                    refused++;
                }
            }
        }
        assertThat(refused).isGreaterThan(100);
        assertThatThrownBy(() -> TfliteImport.toOnnx(Arrays.copyOf(whole, whole.length / 2), false))
                .hasMessageContaining("cut short");
    }

    @Test
    void anImportIsKeptWhereItCanBe() throws IOException {
        Path file = Files.write(folder.resolve("net.tflite"), segmenter(FLOAT, 64, Map.of()));
        byte[] onnx = ModelCache.imported(file, false, folder);
        try (Stream<Path> kept = Files.list(folder.resolve("imported"))) {
            Path cached = kept.findAny().orElseThrow();
            assertThat(cached).hasBinaryContent(onnx);
            Files.writeString(cached, "kept");
        }
        assertThat(ModelCache.imported(file, false, folder)).asString(UTF_8).isEqualTo("kept");
        assertThat(ModelCache.imported(file, false, file.resolve("no folder"))).isEqualTo(onnx);
    }
}
