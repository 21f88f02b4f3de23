package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.platform.Fp16Conversions;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefineTest {
    private static final int WIDTH = 12;
    private static final int HEIGHT = 8;

    @TempDir
    Path folder;

    private static byte[] npy(String type, boolean fortran, String shape, IntToDoubleFunction valueAt) {
        String header = "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': ("
                + shape + "), }\n";
        ByteBuffer file = ByteBuffer.allocate(10 + header.length() + WIDTH * HEIGHT * 2 * (type.charAt(2) - '0'))
                .order(ByteOrder.LITTLE_ENDIAN);
        file.put("\u0093NUMPY\1\0".getBytes(StandardCharsets.ISO_8859_1))
                .putShort((short) header.length())
                .put(header.getBytes(UTF_8))
                .order(type.startsWith("<") ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        for (int i = 0; file.hasRemaining(); i++) {
            double value = valueAt.applyAsDouble(
                    fortran ? (i % HEIGHT * WIDTH + i / HEIGHT % WIDTH) * 2 + i / (WIDTH * HEIGHT) : i);
            switch (type.charAt(2)) {
                case '2' -> file.putShort(Fp16Conversions.floatToFp16((float) value));
                case '4' -> file.putFloat((float) value);
                default -> file.putDouble(value);
            }
        }
        return file.array();
    }

    /** Label 1 is the likelier in the first five columns. */
    private static double probability(int at) {
        return (at / 2 % WIDTH < 5) == (at % 2 == 1) ? 0.9 : 0.1;
    }

    private Cli refine(byte[] npy, Object... more) throws IOException {
        ImageIO.write(
                new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB),
                "png",
                folder.resolve("image.png").toFile());
        return Cli.run(Stream.concat(
                        Stream.of(
                                "refine",
                                folder.resolve("image.png"),
                                Files.write(folder.resolve("u.npy"), npy),
                                "--out",
                                folder.resolve("labels.png")),
                        Arrays.stream(more))
                .toArray());
    }

    @ParameterizedTest
    @CsvSource({"<f2, false, mf", "<f4, true, prox-lp", ">f4, false, dc-neg", "<f8, true, prox-lp-acc"})
    void everyFormThatNumpySavesGivesTheSameLabels(String type, boolean fortran, String solver) throws IOException {
        Cli result = refine(
                npy(type, fortran, "8, 12, 2", RefineTest::probability),
                "--probabilities",
                "--solver",
                solver,
                "--spatial",
                "1,0.2",
                "--plot",
                folder.resolve("energy.svg"));
        assertThat(result.succeeded().out()).matches("energy=\\d+ solve_ms=\\d+ stop=\\S+\\R");
        assertThat(Street.pixels(folder.resolve("labels.png")))
                .isEqualTo(IntStream.range(0, WIDTH * HEIGHT)
                        .map(at -> at % WIDTH < 5 ? 1 : 0)
                        .toArray());
        assertThat(folder.resolve("energy.svg")).content().contains("polyline");
    }

    private static double value(String kind, int at) {
        double log = Math.log(probability(at));
        return switch (kind) {
            case "softmax" -> probability(at);
            case "log" -> log;
            case "negative log" -> -log;
            case "logits" -> log + 400 * (at / 2 % 5 - 2);
            default -> throw new IllegalArgumentException(kind);
        };
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2, 8, 12    | true  | softmax      |
            1, 2, 8, 12 | true  | logits       | --logits
            1, 2, 8, 12 | true  | log          |
            2, 96       | true  | negative log |
            1, 2, 96    | true  | negative log | --costs
            96, 2       | false | softmax      | --probabilities
            1, 8, 12, 2 | false | negative log |
            8, 12, 2    | false | logits       | --logits
            """)
    void everyLayoutAndKindGivesTheSameLabelsAndEnergy(
            String shape, boolean first, String kind, @Nullable String option) throws IOException {
        String expected = refine(npy("<f4", false, "8, 12, 2", at -> value("negative log", at)))
                .succeeded()
                .out();
        byte[] array = npy("<f4", false, shape, at -> value(kind, first ? at % 96 * 2 + at / 96 : at));

        Cli result = refine(array, Stream.ofNullable(option).toArray());

        assertThat(result.succeeded().out()).startsWith(expected.substring(0, expected.indexOf("solve_ms")));
        assertThat(Street.pixels(folder.resolve("labels.png")))
                .isEqualTo(IntStream.range(0, WIDTH * HEIGHT)
                        .map(at -> at % WIDTH < 5 ? 1 : 0)
                        .toArray());
    }

    @Test
    void valuesThatCouldBeCostsOrLogitsAreRefused() throws IOException {
        assertThat(refine(npy("<f4", false, "2, 8, 12", at -> at % 7 - 3)).err())
                .contains("--logits", "--costs");
        assertThat(refine(npy("<f4", false, "2, 96", at -> at % 7)).err()).contains("--logits", "--costs");
        assertThat(folder.resolve("labels.png")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"softmax, --probabilities", "log, --logits"})
    void heightByWidthByLabelsIsCostsByDefaultWithAWarning(String kind, String option) throws IOException {
        assertThat(refine(npy("<f4", false, "8, 12, 2", at -> value(kind, at)), "--spatial", "1,0.02")
                        .succeeded()
                        .err())
                .contains("taken as costs", option);
        assertThat(Street.pixels(folder.resolve("labels.png"))).startsWith(0, 0, 0, 0, 0, 1);
    }

    @Test
    void badInputIsNamed() throws IOException {
        assertThat(refine(npy("<f4", false, "2, 12, 8", at -> 1)).err()).contains("[2, 12, 8]", "[8, 12]");
        assertThat(refine(npy("<f4", false, "192,", at -> 1)).err()).contains("an axis of labels");
        assertThat(refine(npy("<f4", false, "2, 1, 8, 12", at -> 1)).err()).contains("[2, 1, 8, 12]");
        assertThat(refine(npy("<f4", false, "2, 96", at -> 1), "--label-axis", "last")
                        .err())
                .contains("labels last");
        assertThat(refine(npy("<f4", false, "2, 96", at -> 1), "--logits", "--costs")
                        .err())
                .contains("only one of");
        assertThat(refine(npy("<i4", false, "8, 12, 2", at -> 1)).err()).contains("'<i4'");
        assertThat(refine(npy("<f4", false, "8, 12, 9", at -> 1)).err()).contains("cut short");
        assertThat(refine(npy("<f4", false, "8, 12, 2", at -> at == 3 ? Double.NaN : 1))
                        .err())
                .contains("row 0, column 1 is NaN");
        assertThat(refine(npy("<f4", false, "8, 12, 2", at -> 1), "--spatial", "3,-1")
                        .err())
                .contains("negative");
        assertThat(refine(npy("<f4", false, "8, 12, 2", at -> -2), "--probabilities")
                        .err())
                .contains("not a probability");
        assertThat(folder.resolve("labels.png")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"prox-lp, 1448000", "prox-lp-acc, 1551000"})
    @Tag("slow")
    void theAuthorsEnergiesAreReachedOnTheirSample(String solver, long most) throws Exception {
        Path image = Needs.shared("data/dense-crf/image.png");
        Path unary = image.resolveSibling("unary.npy");
        Path labels = folder.resolve("labels.png");
        Cli.run(
                        "refine",
                        image,
                        unary,
                        "--out",
                        labels,
                        "--solver",
                        solver,
                        "--spatial",
                        "3.535267,2.247081",
                        "--bilateral",
                        "31.232626,7.949970,1.699011")
                .succeeded();
        byte[] energy = Needs.run(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                Needs.shared("tools/ExactEnergy.java"),
                image,
                unary,
                labels,
                3.535267,
                2.247081,
                31.232626,
                7.949970,
                1.699011);
        assertThat(Long.parseLong(new String(energy, UTF_8).strip())).isLessThanOrEqualTo(most);
    }
}
