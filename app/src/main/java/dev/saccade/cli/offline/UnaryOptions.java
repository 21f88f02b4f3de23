package dev.saccade.cli.offline;

import dev.saccade.cli.offline.UnaryLayout.LabelAxis;
import dev.saccade.engine.image.Size;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How {@code saccade refine} reads its unaries. */
final class UnaryOptions {
    @Option(
            names = "--costs",
            description = "Lower is likelier, as in pydensecrf's unaries. The default for (H, W, C).")
    boolean costs;

    @Option(names = "--probabilities", description = "The unaries are softmax output.")
    boolean probabilities;

    @Option(names = "--logits", description = "The unaries are a network's scores before softmax.")
    boolean logits;

    @Option(
            names = "--label-axis",
            paramLabel = "first|last",
            description = "Where the labels are, for a shape that fits the image both ways.")
    @Nullable
    LabelAxis labelAxis;

    /** Returns costs, as height by width by labels, and tells {@code notes} of any assumption that may be wrong. */
    float[] readCosts(Path file, Size image, Consumer<String> notes) {
        Optional<UnaryKind> given = givenKind();
        Npy array = Npy.read(file);
        UnaryLayout layout = UnaryLayout.of(file, array.shape(), image, labelAxis);
        if (labelAxis == null && layout.standard() && UnaryLayout.fits(array.shape(), image, LabelAxis.FIRST)) {
            notes.accept("the array is being taken as (H, W, C); if it is (C, H, W), add --label-axis first");
        }
        float[] values = layout.labelsLast(array.values());
        given.orElseGet(() -> defaultKind(file, values, layout, notes)).toCosts(file, values, layout.labels());
        return values;
    }

    private Optional<UnaryKind> givenKind() {
        if (costs ? probabilities || logits : probabilities && logits) {
            throw new IllegalArgumentException("give only one of --costs, --probabilities and --logits");
        }
        if (costs) {
            return Optional.of(UnaryKind.COSTS);
        }
        if (probabilities) {
            return Optional.of(UnaryKind.PROBABILITIES);
        }
        return logits ? Optional.of(UnaryKind.LOGITS) : Optional.empty();
    }

    private static UnaryKind defaultKind(Path file, float[] values, UnaryLayout layout, Consumer<String> notes) {
        Optional<UnaryKind> detected = UnaryKind.detect(values, layout.labels());
        boolean sumToOne = detected.equals(Optional.of(UnaryKind.PROBABILITIES));
        if (layout.standard()) {
            if (sumToOne) {
                notes.accept("every pixel's values sum to 1, and are being taken as costs;"
                        + " if they are softmax output, add --probabilities");
            } else if (!detected.equals(Optional.of(UnaryKind.COSTS))
                    && IntStream.range(0, values.length).anyMatch(i -> values[i] < 0)) {
                notes.accept(
                        "the values, some negative, are being taken as costs; if higher is likelier, add --logits");
            }
            return UnaryKind.COSTS;
        }
        if (sumToOne) {
            notes.accept("every pixel's values sum to 1, and are being taken as probabilities;"
                    + " if lower is likelier, add --costs");
        }
        return detected.orElseThrow(() -> new IllegalArgumentException("the values in " + file
                + " do not show whether higher or lower is likelier; add --logits for a network's scores,"
                + " --costs for pydensecrf's unaries, or --probabilities"));
    }
}
