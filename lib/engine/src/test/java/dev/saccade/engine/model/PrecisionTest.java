package dev.saccade.engine.model;

import static dev.saccade.engine.model.ColourModels.planar;
import static dev.saccade.engine.model.TinyOnnx.FLOAT;
import static dev.saccade.engine.model.TinyOnnx.INT8;
import static dev.saccade.engine.model.TinyOnnx.UINT8;
import static dev.saccade.engine.model.TinyOnnx.inputs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import dev.saccade.scene.Drive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The small float graph here passes its input through and its twin negates it, so a score tells which one ran. */
class PrecisionTest {
    private static final Compute IN_FLOAT = Compute.ONE_CORE.withPrecision(Precision.FLOAT);
    private static final String FIELDS =
            "\"onnx\": \"net.onnx\", \"channels\": \"rgb\", \"mean\": [0, 0, 0], \"std\": [1, 1, 1], \"classes\": [\"r\", \"g\", \"b\"]";

    @TempDir
    Path folder;

    private Path card;

    @BeforeEach
    void writeModel() throws IOException {
        Files.write(folder.resolve("net.onnx"), planar().output("out", FLOAT).bytes());
        writeTwin(planar().then("Neg"));
        card = Files.writeString(folder.resolve("net.json"), "{" + FIELDS + ", \"int8\": \"net.int8.onnx\"}");
    }

    private void writeTwin(TinyOnnx graph) throws IOException {
        Files.write(folder.resolve("net.int8.onnx"), graph.output("out", FLOAT).bytes());
    }

    /** The first score for a white picture. */
    private static float score(Path model, Compute compute) {
        Size size = new Size(32, 32);
        byte[] white = new byte[3 * size.area()];
        Arrays.fill(white, (byte) 255);
        try (Network network = OnnxNetwork.load(model, compute)) {
            return network.runner()
                    .run(ColourModels.request(white, size, Deadline.NONE))
                    .orElseThrow()
                    .values()[0];
        }
    }

    @Test
    void theCpuRunsTheTwinUnlessFloatIsAskedFor() {
        assertThat(score(card, new Compute(1, false))).isEqualTo(-255);
        assertThat(score(folder.resolve("net.onnx"), Compute.ONE_CORE)).isEqualTo(-255);
        assertThat(score(card, IN_FLOAT)).isEqualTo(255);
        assertThat(new Compute(1, true).prefersInt8()).isFalse();
    }

    @Test
    void addingATwinKeepsTheId() throws IOException {
        try (OnnxNetwork twin = OnnxNetwork.load(card, Compute.ONE_CORE);
                OnnxNetwork alone = OnnxNetwork.load(Files.writeString(card, "{" + FIELDS + "}"), Compute.ONE_CORE)) {
            assertThat(twin.info().id()).isEqualTo(alone.info().id());
            assertThat(twin.usesInt8Twin()).isTrue();
            assertThat(alone.usesInt8Twin()).isFalse();
        }
    }

    @Test
    void aFileThatTheCardDoesNotNameRunsWithoutTheTwin() throws IOException {
        Files.copy(card, folder.resolve("other.json"));
        Path other = Files.copy(folder.resolve("net.onnx"), folder.resolve("other.onnx"));
        assertThat(score(other, Compute.ONE_CORE)).isEqualTo(255);
    }

    @Test
    void aMissingTwinIsRefusedOnlyWhereItWouldRun() throws IOException {
        Files.delete(folder.resolve("net.int8.onnx"));
        assertThatThrownBy(() -> score(card, Compute.ONE_CORE))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("net.int8.onnx is missing");
        assertThat(score(card, IN_FLOAT)).isEqualTo(255);
    }

    @Test
    void aTwinOfAnOlderExportIsRefused() throws IOException {
        long checksum = new ModelFile.OnDisk(folder.resolve("net.onnx")).checksum();
        writeTwin(planar().then("Neg").metadata("saccade.float_crc32", Long.toString(checksum)));
        assertThat(score(card, Compute.ONE_CORE)).isEqualTo(-255);

        Files.write(
                folder.resolve("net.onnx"),
                planar().then("Relu").output("out", FLOAT).bytes());
        assertThatThrownBy(() -> score(card, Compute.ONE_CORE))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("made from another version");
    }

    /** Without VNNI, the runtime's default kernel caps the sum of two of these products at 32,767, and gives 128. */
    @Test
    void fullEightBitWeightsDoNotSaturate() throws IOException {
        byte[] weights = new byte[9];
        Arrays.fill(weights, (byte) 127);
        writeTwin(planar().constant("one", FLOAT, littleEndian(1))
                .constant("step", FLOAT, littleEndian(4 * 127))
                .constant("unsigned zero", UINT8, new byte[1])
                .constant("signed zero", INT8, new byte[1])
                .constant("weights", INT8, weights, 3, 3, 1, 1)
                .then("QuantizeLinear", inputs("one", "unsigned zero"))
                .then(
                        "QLinearConv",
                        inputs("one", "unsigned zero", "weights", "one", "signed zero", "step", "unsigned zero"))
                .then("DequantizeLinear", inputs("one", "unsigned zero")));
        assertThat(score(card, Compute.ONE_CORE)).isEqualTo(Math.round(3 * 255 / 4f));
    }

    /**
     * Converters from other frameworks merge equal constants, which breaks the runtime's switch to its exact kernel.
     */
    @Test
    void layersThatShareAZeroPointLoadAndDoNotSaturate() throws IOException {
        byte[] weights = new byte[9];
        Arrays.fill(weights, (byte) 127);
        TinyOnnx graph = planar().constant("one", FLOAT, littleEndian(1))
                .constant("step", FLOAT, littleEndian(4 * 127))
                .constant("unsigned zero", UINT8, new byte[1])
                .constant("signed zero", INT8, new byte[1])
                .then("QuantizeLinear", inputs("one", "unsigned zero"));
        for (String layer : List.of("first", "second")) {
            graph.constant(layer + " weights", INT8, weights, 3, 3, 1, 1)
                    .aside(layer, "DequantizeLinear", layer + " weights", "one", "signed zero")
                    .then("DequantizeLinear", inputs("one", "unsigned zero"))
                    .then("Conv", inputs(layer))
                    .then("QuantizeLinear", inputs("step", "unsigned zero"));
        }
        writeTwin(graph.then("DequantizeLinear", inputs("one", "unsigned zero")));
        assertThat(score(card, Compute.ONE_CORE)).isEqualTo(Math.round(3 * 191 / 4f));
    }

    private static byte[] littleEndian(float value) {
        return ByteBuffer.allocate(Float.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(value)
                .array();
    }

    @Test
    void theBundledTwinStandsInForTheFloatModel() {
        try (OnnxNetwork int8 = OnnxNetwork.bundled(Compute.ONE_CORE);
                OnnxNetwork original = OnnxNetwork.bundled(IN_FLOAT)) {
            assertThat(int8.description()).endsWith("in INT8 on the CPU");
            assertThat(original.description()).endsWith("in float on the CPU");
            assertThat(int8.info()).isEqualTo(original.info());

            byte[] expected = plainLabels(original);
            byte[] labels = plainLabels(int8);
            // Rounding moves a class's edge by a pixel here and there.
            assertThat(IntStream.range(0, labels.length)
                            .filter(at -> labels[at] != expected[at])
                            .count())
                    .isBetween(1L, labels.length / 100L);
        }
    }

    private static byte[] plainLabels(Network network) {
        try (Segmenter segmenter =
                new Segmenter(network, Settings.DEFAULT.withReuse(false).withPolish(false))) {
            byte[] bgr = new Drive(1, 480, 360).at(0).bgr();
            return segmenter
                    .segment(new CameraState("test"), new Size(480, 360), bgr, Budget.parse("full"))
                    .labels();
        }
    }
}
