package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.saccade.media.MaskPngEncoder;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.FileOutput;
import dev.saccade.sink.output.LiveSettings;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareTest {
    private static final String CAMERA = "<script>door";

    @TempDir
    Path folder;

    /** Each mask is 32x32, with one id left of its column and another from there on. */
    private Path write(String name, List<String> classes, int left, int right, int... columns) throws IOException {
        ClassList list = new ClassList(name, classes, Collections.nCopies(classes.size(), "#808080"));
        try (Output output = new FileOutput(folder.resolve(name), 960, LiveSettings.DEFAULT, path -> {})) {
            for (int frame = 0; frame < columns.length; frame++) {
                byte[] labels = new byte[32 * 32];
                for (int at = 0; at < labels.length; at++) {
                    labels[at] = (byte) (at % 32 < columns[frame] ? left : right);
                }
                byte[] mask = new MaskPngEncoder().encode(32, 32, labels);
                Timings timings = TestTimings.segmented(CAMERA, frame);
                output.accept(Result.of(timings, FrameHeaders.NONE, mask, mask, list));
            }
        }
        return folder.resolve(name);
    }

    @Test
    void classesAreMatchedByNameAndTheFramesThatDifferMostAreShown() throws IOException {
        Path first = write("first", List.of("road", "car"), 0, 1, 16, 16, 16, 16);
        Path second = write("second", List.of("sky", "car", "road"), 2, 1, 16, 8, 20);
        Cli compare = Cli.run("compare", first, second, "--out", folder.resolve("report"))
                .succeeded();
        // Of 96 columns, 12 differ. Road has 40 in both and 52 in either, and car 44 and 56.
        assertThat(compare.out())
                .contains("3 compared, 1 only in A, 0 only in B", "87.50% of pixels")
                .containsPattern("road +76.92% +50.00% +45.83%")
                .containsPattern("car +78.57%")
                .containsSubsequence("75.00% agree: camera " + CAMERA + ", frame 1", "87.50% agree")
                .doesNotContain("sky", "frame 0");
        JsonNode report =
                new JsonMapper().readTree(folder.resolve("report/compare.json").toFile());
        assertThat(report.at("/most_different/0/frame").asInt()).isEqualTo(1);
        String page = Files.readString(folder.resolve("report/compare.html"));
        assertThat(page).contains("&lt;script&gt;door").doesNotContain("<script>");
        assertThat(Pattern.compile("data:image/jpeg").matcher(page).results())
                .as("each figure's picture")
                .hasSize(6);
    }

    @Test
    void aClassThatOneModelLacksIsLeftOutOfTheMeanUnlessItIsGivenASynonym() throws IOException {
        Path first = write("first", List.of("road", "pavement"), 0, 1, 16);
        Path second = write("second", List.of("road", "sidewalk"), 0, 1, 8);
        assertThat(Cli.run("compare", first, second, "--out", folder)
                        .succeeded()
                        .out())
                .contains("(first)", "(second)", "Mean IoU   50.00%", "25.00% of pixels", "--same")
                .containsPattern("pavement +only A")
                .containsPattern("sidewalk +only B");
        assertThat(Pattern.compile("background: #(\\w{6})\"")
                        .matcher(Files.readString(folder.resolve("compare.html")))
                        .results()
                        .map(match -> match.group(1))
                        .distinct())
                .as("the classes' colours")
                .hasSize(3);
        assertThat(Cli.run("compare", first, second, "--out", folder, "--same", "sidewalk=pavement")
                        .succeeded()
                        .out())
                .contains("75.00% of pixels")
                .containsPattern("pavement +66.67%")
                .doesNotContain("sidewalk");
        assertThat(Cli.run("compare", first, second, "--same", "sidewalk=pavment")
                        .err())
                .contains("neither run has a class pavment");
    }

    @Test
    void aFolderWithNoClassNamesIsComparedByIdAndSaysSo() throws IOException {
        Path first = write("first", List.of("road", "car"), 0, 1, 16);
        Path second = write("second", List.of("road", "car"), 0, 1, 16);
        Files.delete(second.resolve("_script_door/classes.json"));
        assertThat(Cli.run("compare", first, second.resolve("_script_door"), "--out", folder)
                        .succeeded()
                        .out())
                .contains("100.00% of pixels", "matched by id");
    }

    @Test
    void whatIsNoRunIsNamed() throws IOException {
        Path first = write("first", List.of("road", "car"), 0, 1, 16);
        assertThat(Cli.run("compare", first, "none").err()).contains("there is no folder at none", "--bootstrap");
        assertThat(Cli.run("compare", first, Files.createDirectory(folder.resolve("empty")))
                        .err())
                .contains("has no timings.jsonl");
        assertThat(Cli.run("compare", first, first, "--camera", "yard").err()).contains("share no frame");
    }
}
