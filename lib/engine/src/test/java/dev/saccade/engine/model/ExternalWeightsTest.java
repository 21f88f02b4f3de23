package dev.saccade.engine.model;

import static dev.saccade.engine.model.TinyOnnx.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExternalWeightsTest {
    private static final byte[] ONE = {0, 0, (byte) 0x80, 0x3f};
    private static final byte[] TWO = {0, 0, 0, 0x40};

    @TempDir
    Path folder;

    private Path model;

    @BeforeEach
    void writeModel() throws IOException {
        model = folder.resolve("net.onnx");
        write(planar().externalConstant("gain", "b.bin")
                .externalConstant("bias", "a.bin")
                .externalConstant("again", "b.bin")
                .then("Mul", TinyOnnx.inputs("gain"))
                .then("Add", TinyOnnx.inputs("bias"))
                .then("Add", TinyOnnx.inputs("again")));
        Files.write(folder.resolve("a.bin"), ONE);
        Files.write(folder.resolve("b.bin"), TWO);
        Files.writeString(folder.resolve("net.json"), """
                {"onnx": "net.onnx", "int8": "twin.onnx", "channels": "rgb", "mean": [0, 0, 0], "std": [1, 1, 1],
                 "classes": ["r", "g", "b"]}""");
    }

    private static TinyOnnx planar() {
        return new TinyOnnx(FLOAT, 1, 3, -1, -1);
    }

    private void write(TinyOnnx graph) throws IOException {
        Files.write(model, graph.output("out", FLOAT).bytes());
    }

    private void writeTwin(long checksum) throws IOException {
        Files.write(
                folder.resolve("twin.onnx"),
                planar().metadata("saccade.float_crc32", Long.toString(checksum))
                        .output("out", FLOAT)
                        .bytes());
    }

    private String id(Precision precision) {
        try (Network network = OnnxNetwork.load(model, Compute.ONE_CORE.withPrecision(precision))) {
            return network.info().id();
        }
    }

    private boolean runsTwin() {
        try (OnnxNetwork network = OnnxNetwork.load(model, Compute.ONE_CORE)) {
            return network.usesInt8Twin();
        }
    }

    private static long crc(byte[]... parts) {
        CRC32 checksum = new CRC32();
        for (byte[] part : parts) {
            checksum.update(part);
        }
        return checksum.getValue();
    }

    @Test
    void theIdFollowsTheWeights() throws IOException {
        String before = id(Precision.FLOAT);
        Files.write(folder.resolve("a.bin"), TWO);
        assertThat(id(Precision.FLOAT)).isNotEqualTo(before);
        Files.delete(folder.resolve("a.bin"));
        assertThatThrownBy(() -> id(Precision.FLOAT)).hasMessageContaining("a.bin, which is missing");
    }

    @Test
    void withoutExternalWeightsTheChecksumIsThatOfTheFile() throws IOException {
        byte[] whole = OnnxNetwork.bundledWeights();
        for (byte[] content : List.of(whole, Arrays.copyOf(whole, 1000), new byte[0], new byte[] {-1, -1})) {
            assertThat(new ModelFile.OnDisk(Files.write(model, content)).checksum())
                    .isEqualTo(crc(content));
        }
    }

    @Test
    void aTwinOfOtherWeightsIsRefused() throws IOException {
        writeTwin(crc(Files.readAllBytes(model), ONE, TWO));
        assertThat(runsTwin()).isTrue();
        Files.write(folder.resolve("b.bin"), ONE);
        assertThatThrownBy(this::runsTwin).hasMessageContaining("made from another version");
    }

    @Test
    void aTwinThatRecordsOnlyTheOnnxFileStillLoads() throws IOException {
        writeTwin(crc(Files.readAllBytes(model)));
        assertThat(runsTwin()).isTrue();
    }

    @Test
    void tensorsInNestedGraphsAreFound() throws IOException {
        write(planar().externalConstant("outer", "z/onnx::Conv_1")
                .then("If", TinyOnnx.branchWithExternalTensor("./a")));
        assertThat(ExternalWeights.locations(model)).containsExactly("./a", "z/onnx::Conv_1");
    }

    @Test
    void locationsOutsideTheFolderAreRefused() throws IOException {
        for (String location :
                List.of("../w", "a/../../w", "..\\w", folder.resolve("w").toString(), "", ".", "a/")) {
            write(planar().externalConstant("gain", location));
            assertThatThrownBy(() -> ExternalWeights.locations(model))
                    .hasMessageContaining("not a file inside the model's folder");
        }
    }
}
