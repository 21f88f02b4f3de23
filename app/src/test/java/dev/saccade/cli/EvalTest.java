package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.ingest.source.SourceFrame;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class EvalTest {
    private static final int ROAD = OnnxNetwork.bundledCard().classes().indexOf("road");

    @TempDir
    Path folder;

    @Test
    void evalGivesEveryMethodARowAndTuningWritesACardThatLoads() throws IOException {
        Street.write(folder, 1, 6);
        String table = Cli.run("eval", folder, "--budget", "40%", "--out", folder)
                .succeeded()
                .out();
        assertThat(table)
                .contains("whole-frame", "no-polish", "key-background", "scaled-fused", "whole-fused", "motion-gate");
        JsonNode saccade = new JsonMapper()
                .readTree(folder.resolve("eval.json").toFile())
                .path("rows")
                .get(0);
        assertThat(saccade.path("accuracy").path("global").asDouble()).isGreaterThan(80);
        assertThat(saccade.path("flicker").asDouble()).isBetween(0.01, 10.0);
        JsonNode wholeFloat = results("eval").findParents("method").stream()
                .filter(row -> row.path("method").asText().equals("whole-float"))
                .findFirst()
                .orElseThrow();
        assertThat(results("eval").path("w_ms")).isEqualTo(wholeFloat.path("p50_ms"));
        assertThat(folder.resolve("eval.svg")).content().contains("saccade");

        Cli.run(
                        "eval",
                        folder,
                        "--budget",
                        "40%",
                        "--frames",
                        2,
                        "--tune",
                        folder.resolve("tuned.json"),
                        "--out",
                        folder)
                .succeeded();
        assertThat(Cli.run("model", "inspect", folder.resolve("tuned.json"))
                        .succeeded()
                        .out())
                .contains("fits the model", "The INT8 twin", "tuned.json.int8.onnx");
        assertThat(Cli.run(
                                "eval",
                                folder,
                                "--frames",
                                1,
                                "--reveal",
                                "person",
                                "--percent",
                                "5,100",
                                "--select",
                                "elc",
                                "--regions",
                                100,
                                "--seeds",
                                1,
                                "--out",
                                folder)
                        .succeeded()
                        .out())
                .containsPattern("all +100% +[89]\\d");
    }

    @Test
    void foregroundLabelsNeedTheirClassByNameOrId() throws IOException {
        Street.write(folder, 1, 2);
        writeRoadAs(1);
        Cli refused = evalAtFullBudget(folder);
        assertThat(refused.status()).isEqualTo(ExitCode.MISTAKE);
        assertThat(refused.err()).contains("only 0 and 1", "--foreground CLASS");
        assertThat(evalAtFullBudget(folder, "--foreground", "rood").err()).contains("rood", "pole, road");

        evalAtFullBudget(folder, "--foreground", "Road").succeeded();
        evalAtFullBudget(folder, "--foreground", ROAD).succeeded();
        evalAtFullBudget(folder, "--foreground", "none").succeeded();
        assertThat(results("eval").path("foreground").asText()).isEqualTo("road");
        assertThat(firstIou("eval")).isGreaterThan(80).isEqualTo(firstIou("eval-2"));
        assertThat(firstIou("eval-3")).isLessThan(50);
    }

    @Test
    void labelsThatAreNotAForegroundsAreRefused() throws IOException {
        Street.write(folder, 1, 1);
        assertThat(evalAtFullBudget(folder, "--foreground", "road").err()).contains("needs labels of 0 and 1");
        writeRoadAs(255);
        assertThat(evalAtFullBudget(folder, "--foreground", "road").err()).contains("no label is 1");
    }

    @Test
    void withNoLabelsTheForegroundIsThePlainModels() throws IOException {
        Path frames = Files.move(Street.write(folder, 1, 2), folder.resolve("unlabelled"));
        assertThat(evalAtFullBudget(frames, "--foreground", "road").succeeded().out())
                .containsPattern("whole-frame +full +100.00 +100.00");
    }

    @Test
    void aVideoIsScoredOnTheFramesThatHaveLabels() throws IOException {
        Path labels = labelsOfVideo(4, 8);
        evalAtFullBudget(Street.VIDEO, "--labels", labels, "--frames", 9).succeeded();
        assertThat(firstIou("eval")).isEqualTo(100);

        Files.move(labels.resolve("000008.png"), labels.resolve("frame_0.png"));
        evalAtFullBudget(Street.VIDEO, "--labels", labels, "--frames", 9).succeeded();
        assertThat(firstIou("eval-2")).isBetween(30.0, 99.0);

        Files.copy(labels.resolve("frame_0.png"), labels.resolve("150.png"));
        assertThat(evalAtFullBudget(Street.VIDEO, "--labels", labels).err()).contains("150.png is past the end");
        Files.move(labels.resolve("150.png"), labels.resolve("last.png"));
        assertThat(evalAtFullBudget(Street.VIDEO, "--labels", labels).err()).contains("last.png is not named");
    }

    /** The plain model's masks of some of the video's frames. */
    private Path labelsOfVideo(int... frames) throws IOException {
        Path labels = Files.createDirectory(folder.resolve("labels"));
        List<SourceFrame> images = Street.read(Street.VIDEO);
        try (OnnxNetwork network = OnnxNetwork.bundled(Compute.ONE_CORE);
                Segmenter plain =
                        new Segmenter(network, Settings.DEFAULT.withReuse(false).withPolish(false))) {
            for (int frame : frames) {
                Files.write(
                        labels.resolve("%06d.png".formatted(frame)),
                        plain.segment(
                                        new CameraState("plain"),
                                        images.get(frame).image(),
                                        new Budget.Full())
                                .maskPng());
            }
        }
        return labels;
    }

    @Test
    void eachObjectOfTheForegroundMayHaveAValueOfItsOwn() throws IOException {
        Street.write(folder, 1, 2);
        writeRoadAs(1);
        evalAtFullBudget(folder, "--foreground", "road").succeeded();
        for (Path file : Street.listed(folder.resolve("labels"), ".png")) {
            BufferedImage image = ImageIO.read(file.toFile());
            int[] labels = Street.pixels(file);
            Arrays.setAll(labels, at -> labels[at] * (1 + at % 20));
            image.getRaster().setPixels(0, 0, image.getWidth(), image.getHeight(), labels);
            ImageIO.write(image, "png", file.toFile());
        }
        evalAtFullBudget(folder, "--foreground", "road").succeeded();
        assertThat(firstIou("eval-2")).isEqualTo(firstIou("eval"));
    }

    @Test
    void aSuiteGivesTheSameScoresOnEveryRunAndLeavesOutWhatIsHeldOut() throws IOException {
        Street.write(folder.resolve("street"), 1, 6);
        Path suite = Files.writeString(
                folder.resolve("suite.json"), "[{\"frames\": \"street\"}, {\"frames\": \"gone\", \"held_out\": true}]");
        Cli.run("eval-suite", suite, "--seeds", 1, "--out", folder.resolve("new/before.json"))
                .succeeded();
        assertThat(results("new/before").findValuesAsText("scenario")).containsExactly("auto", "20%", "slow");
        assertThat(results("new/before").findValues("iou")).allMatch(iou -> iou.asDouble() > 30);

        Cli again = Cli.run(
                "eval-suite", suite, "--seeds", 1, "--held-out", "--against", folder.resolve("new/before.json"));
        assertThat(again.out()).containsPattern("street(.* \\+0\\.00 ){3}");
        assertThat(again.err()).contains("gone");

        Files.writeString(suite, "[{\"frames\": \"street\"}, {\"frames\": \"street\", \"fps\": 5}]");
        assertThat(Cli.run("eval-suite", suite).err()).contains("street twice");
        Files.writeString(suite, "[{\"frames\": \"street\", \"lables\": \"x\"}]");
        assertThat(Cli.run("eval-suite", suite).err()).contains("unknown key \"lables\"", "labels");
    }

    /** Makes each frame's labels this value on the road, and 0 elsewhere. */
    private void writeRoadAs(int value) throws IOException {
        for (Path file : Street.listed(folder.resolve("labels"), ".png")) {
            BufferedImage image = ImageIO.read(file.toFile());
            int[] labels = Arrays.stream(Street.pixels(file))
                    .map(id -> id == ROAD ? value : 0)
                    .toArray();
            image.getRaster().setPixels(0, 0, image.getWidth(), image.getHeight(), labels);
            ImageIO.write(image, "png", file.toFile());
        }
    }

    private Cli evalAtFullBudget(Path frames, Object... more) {
        return Cli.run(Stream.concat(
                        Stream.of("eval", frames, "--budget", "full", "--method", "key-held", "--out", folder),
                        Arrays.stream(more))
                .toArray());
    }

    private JsonNode results(String name) throws IOException {
        return new JsonMapper().readTree(folder.resolve(name + ".json").toFile());
    }

    private double firstIou(String name) throws IOException {
        return results(name).at("/rows/0/accuracy/miou").asDouble();
    }
}
