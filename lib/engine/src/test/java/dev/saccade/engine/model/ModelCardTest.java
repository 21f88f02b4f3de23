package dev.saccade.engine.model;

import static dev.saccade.engine.model.ColourModels.CARD;
import static dev.saccade.engine.model.ColourModels.load;
import static dev.saccade.engine.model.ColourModels.planar;
import static dev.saccade.engine.model.ColourModels.request;
import static dev.saccade.engine.model.ColourModels.stripes;
import static dev.saccade.engine.model.TinyOnnx.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a card's fields do, and how a wrong one is refused. */
class ModelCardTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.saccade.engine.model.ColourModels#exports")
    void outputsOfOneNameAreOneClass(TinyOnnx graph) throws IOException {
        Network network = load(
                folder,
                graph,
                CARD.replace("\"blue\"]", "\"red\"], \"colours\": [\"#000001\", \"#000002\", \"#000003\"]"));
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
        assertThat(stripes(load(folder, planar().output("out", FLOAT), dropsRed), true))
                .endsWith(0, 1);
        assertThatThrownBy(() -> load(
                        folder, planar().then("ArgMax", attribute("axis", 1)).output("ids", INT64), dropsRed))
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
        try (Network network = load(folder, graph, card)) {
            Frame frame = request(red, new Size(300, 200), Deadline.NONE).frame();
            Scores scores = network.runner()
                    .run(new InferenceRequest(frame, new Box(0, 0, 300, 200), new Size(96, 96), false, Deadline.NONE))
                    .orElseThrow();
            assertThat(scores.size()).isEqualTo(new Size(96, 64));
            assertThat(Arrays.copyOf(scores.values(), 96 * 64)).containsOnly(7);
        }
        assertThat(stripes(load(folder, graph, card), false)).containsExactly(0, 1, 2);
    }

    @Test
    void aSmallFrameIsEnlargedOnlyIfTheCardSaysSo() throws IOException {
        String card = CARD.replace("}", ", \"size\": [600, 400]}");
        try (Network usual = load(folder, planar().output("out", FLOAT), card)) {
            Network enlarging = load(folder, planar().output("out", FLOAT), card.replace("}", ", \"enlarge\": true}"));
            assertThat(usual.info().workingSize(new Size(300, 200))).isEqualTo(new Size(300, 200));
            assertThat(enlarging.info().workingSize(new Size(300, 200))).isEqualTo(new Size(600, 400));
            assertThat(enlarging.info().id()).isNotEqualTo(usual.info().id());
            assertThat(stripes(enlarging, false)).containsExactly(0, 1, 2);
        }
    }

    @Test
    void severalOutputsNeedOneNamed() throws IOException {
        TinyOnnx graph = planar().output("main", FLOAT).then("Neg").output("aux", FLOAT);
        assertThatThrownBy(() -> load(folder, graph, CARD))
                .hasMessageContaining("\"output\"")
                .hasMessageContaining("main, aux");
        assertThat(stripes(load(folder, graph, CARD.replace("{", "{\"output\": \"main\",")), true))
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
        assertThatThrownBy(() -> load(folder, planar().output("out", FLOAT), CARD.replace(from, to)))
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
    void aCardPastTheParsersLimitsIsRefusedWithItsCause() {
        String deep = "[".repeat(100_000) + "]".repeat(100_000);
        Map.of(deep, "nesting depth", "1".repeat(5000), "Number value length")
                .forEach((about, cause) -> assertThatThrownBy(() -> ModelCard.parse(
                                CARD.replace("{", "{\"about\": " + about + ",").getBytes(UTF_8), "net.json"))
                        .isInstanceOf(ModelException.class)
                        .hasMessageContainingAll("net.json", cause));
    }

    @Test
    void aDraftInAnotherFolderFindsItsModelThroughLinks() throws IOException {
        Path blob = Files.write(
                folder.resolve("blob"), planar().output("out", FLOAT).bytes());
        Path onnx = Files.createSymbolicLink(
                Files.createDirectory(folder.resolve("models")).resolve("net.onnx"), blob);
        Path cards = Files.createSymbolicLink(folder.resolve("cards"), Files.createDirectories(folder.resolve("a/b")));
        Path card = cards.resolve("mine.json");
        String draft = Inspection.of(onnx, card, Compute.ONE_CORE).draft();
        assertThat(draft).contains("\"../../models/net.onnx\"");
        Files.writeString(
                card,
                draft.replaceFirst("null", "\"rgb\"")
                        .replaceFirst("null", "[0, 0, 0]")
                        .replaceFirst("null", "[1, 1, 1]"));
        assertThat(stripes(OnnxNetwork.load(card, Compute.ONE_CORE), true)).containsExactly(0, 1, 2);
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
}
