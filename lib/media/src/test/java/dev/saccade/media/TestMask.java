package dev.saccade.media;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/** A mask with one byte a pixel, row by row. */
record TestMask(int width, int height, byte[] pixels) {
    /** The function takes a pixel's column and row. */
    static TestMask of(int width, int height, IntBinaryOperator label) {
        byte[] pixels = new byte[width * height];
        for (int at = 0; at < pixels.length; at++) {
            pixels[at] = (byte) label.applyAsInt(at % width, at / width);
        }
        return new TestMask(width, height, pixels);
    }

    /** Runs of one label and stretches of the row above, from single pixels to whole rows, with few labels or many. */
    static TestMask random(Random random) {
        int width = 1 + random.nextInt(random.nextInt(10) == 0 ? ImageHeader.MAX_SIDE : 700);
        int height = 1 + random.nextInt(60);
        byte[] pixels = new byte[width * height];
        int longestRun = 1 << random.nextInt(6);
        int longestRepeat = 1 << random.nextInt(12);
        int labels = 2 << random.nextInt(8);
        for (int at = 0; at < pixels.length; ) {
            boolean repeat = at >= width && random.nextBoolean();
            int label = random.nextInt(labels);
            int end = Math.min(pixels.length, at + 1 + random.nextInt(repeat ? longestRepeat : longestRun));
            for (; at < end; at++) {
                pixels[at] = repeat ? pixels[at - width] : (byte) label;
            }
        }
        return new TestMask(width, height, pixels);
    }

    /** Regions with wavy boundaries, about as many as a street has. */
    static TestMask regions(int width, int height) {
        return of(width, height, (x, y) -> {
            double wave = 20 * StrictMath.sin(y / 23.0 + x / 170.0) + 6 * StrictMath.sin(y / 7.0);
            return (int) (x + 30 + wave) / 160 % 11;
        });
    }

    byte[] toFile() {
        return new MaskPngEncoder().encode(width, height, pixels);
    }

    /** The rows as {@link MaskPngEncoder} takes them, each with something to ignore after its last run. */
    int[][] runs() {
        int[][] rows = new int[height][];
        Arrays.setAll(
                rows,
                y -> IntStream.concat(
                                IntStream.range(0, width)
                                        .filter(x -> x == width - 1 || label(x, y) != label(x + 1, y))
                                        .map(x -> ((x + 1) << 8) | label(x, y)),
                                IntStream.of(-1))
                        .toArray());
        return rows;
    }

    /**
     * Whether each of these pixels has the label under its centre. A centre within 0.01 pixels of an edge may take
     * either side, since scalers work in fixed point.
     */
    boolean isScaledTo(int newWidth, int newHeight, byte[] scaled) {
        return scaled.length == newWidth * newHeight
                && IntStream.range(0, scaled.length).allMatch(at -> {
                    double x = (at % newWidth + 0.5) * width / newWidth;
                    double y = (Math.floorDiv(at, newWidth) + 0.5) * height / newHeight;
                    return IntStream.range(0, 4)
                            .map(corner -> label(beside(x, corner & 1, width), beside(y, corner >> 1, height)))
                            .anyMatch(label -> label == (scaled[at] & 255));
                });
    }

    private static int beside(double centre, int after, int side) {
        return Math.min(side - 1, (int) (centre + (after == 1 ? 0.01 : -0.01)));
    }

    private int label(int x, int y) {
        return pixels[y * width + x] & 255;
    }
}
