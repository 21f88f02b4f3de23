package dev.saccade.cli.offline;

import dev.saccade.engine.image.Size;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where an array of unaries keeps its labels, as found from its shape and the image's size.
 *
 * @param standard whether the array is just height by width by labels, as the solvers take it
 */
record UnaryLayout(LabelAxis axis, int labels, boolean standard) {
    /** Whether the labels come before or after the pixels. */
    enum LabelAxis {
        FIRST,
        LAST
    }

    /** {@code given} is the user's choice, which the shape must then fit. */
    static UnaryLayout of(Path file, int[] shape, Size image, @Nullable LabelAxis given) {
        boolean last = given != LabelAxis.FIRST && fits(shape, image, LabelAxis.LAST);
        if (last && shape.length == 3 && shape[0] == image.height() && shape[1] == image.width()) {
            return new UnaryLayout(LabelAxis.LAST, shape[2], true);
        }
        boolean first = given != LabelAxis.LAST && fits(shape, image, LabelAxis.FIRST);
        String found = file + " has the shape " + Arrays.toString(shape);
        if (first && last) {
            throw new IllegalArgumentException(
                    found + ", so its labels could be first or last; add --label-axis first or --label-axis last");
        }
        if (!first && !last) {
            throw new IllegalArgumentException(found + ", but the image needs [" + image.height() + ", "
                    + image.width() + "] or [" + image.area() + "], with the labels "
                    + (given == null ? "first or last" : given == LabelAxis.FIRST ? "first" : "last"));
        }
        int values = Arrays.stream(shape).reduce(1, (product, side) -> product * side);
        return new UnaryLayout(first ? LabelAxis.FIRST : LabelAxis.LAST, values / image.area(), false);
    }

    /** Whether the shape is the pixels, as rows and columns or flattened, and one more axis, after any batch of one. */
    static boolean fits(int[] shape, Size image, LabelAxis axis) {
        int from = axis == LabelAxis.FIRST ? 1 : 0;
        int[] pixels = Arrays.copyOfRange(shape, from, from + shape.length - 1);
        return Arrays.equals(pixels, new int[] {image.height(), image.width()})
                || Arrays.equals(pixels, new int[] {image.area()})
                || (shape.length > 2 && shape[0] == 1 && fits(Arrays.copyOfRange(shape, 1, shape.length), image, axis));
    }

    /** The values as height by width by labels; the same array if they already are. */
    float[] labelsLast(float[] values) {
        if (axis == LabelAxis.LAST) {
            return values;
        }
        int pixels = values.length / labels;
        float[] transposed = new float[values.length];
        for (int pixel = 0; pixel < pixels; pixel++) {
            for (int label = 0; label < labels; label++) {
                transposed[pixel * labels + label] = values[label * pixels + pixel];
            }
        }
        return transposed;
    }
}
