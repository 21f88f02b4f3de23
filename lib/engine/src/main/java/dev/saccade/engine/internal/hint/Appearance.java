package dev.saccade.engine.internal.hint;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a set of cells looks: the histogram of their colours, and that of the classes that the model gave them. Each adds
 * up to 1. Immutable.
 */
record Appearance(float[] colours, float[] labels) {
    private static final int LIGHTNESS_BINS = 16;
    private static final int COLOUR_BINS = 8;
    private static final int BINS = LIGHTNESS_BINS * COLOUR_BINS * COLOUR_BINS;
    private static final int CLASSES = 256;

    /** For {@link #resembles}, from the same search as {@link FitWeights}. Identical looks have a similarity of 1.33. */
    private static final float LABEL_WEIGHT = 0.33f;

    private static final float MIN_SIMILARITY = 0.6f;

    /** By level of a or b, its bin. Most of a picture is nearly grey, so the bins are narrowest there. */
    private static final int[] COLOUR_BIN = IntStream.range(-128, 128)
            .map(level -> (int) IntStream.of(-24, -11, -4, 4, 11, 21, 36)
                    .filter(edge -> level >= edge)
                    .count())
            .toArray();

    static Appearance of(LabelledFrame frame, Region region) {
        Appearance appearance = new Appearance(new float[BINS], new float[CLASSES]);
        float weight = 1f / region.area();
        region.forEach((x, y) -> {
            int at = y * frame.grid().width() + x;
            appearance.colours[bin(frame, at)] += weight;
            appearance.labels[frame.label(at)] += weight;
        });
        return appearance;
    }

    /** A cell's index into {@link #colours}. */
    static int bin(LabelledFrame frame, int at) {
        byte[][] lab = frame.lab();
        int lightness = (lab[0][at] & 255) * LIGHTNESS_BINS / 256;
        return (lightness * COLOUR_BINS + COLOUR_BIN[lab[1][at] & 255]) * COLOUR_BINS + COLOUR_BIN[lab[2][at] & 255];
    }

    /** This appearance, moved by a fraction of the way towards another. */
    Appearance towards(Appearance other, float colourRate, float labelRate) {
        return new Appearance(mix(colours, other.colours, colourRate), mix(labels, other.labels, labelRate));
    }

    private static float[] mix(float[] from, float[] to, float rate) {
        float[] mixed = new float[from.length];
        for (int i = 0; i < mixed.length; i++) {
            mixed[i] = from[i] + rate * (to[i] - from[i]);
        }
        return mixed;
    }

    /** Whether the two could be of one object. The model's classes may flicker, so colour counts for more. */
    boolean resembles(Appearance other) {
        return similarity(colours, other.colours) + LABEL_WEIGHT * similarity(labels, other.labels) >= MIN_SIMILARITY;
    }

    /** The Bhattacharyya coefficient: 1 for equal histograms, and 0 for two that share no bin. */
    private static float similarity(float[] one, float[] other) {
        float sum = 0;
        for (int i = 0; i < one.length; i++) {
            sum += (float) Math.sqrt(one[i] * other[i]);
        }
        return sum;
    }

    void write(DataOutput out) throws IOException {
        for (float[] histogram : List.of(colours, labels)) {
            for (float value : histogram) {
                out.writeFloat(value);
            }
        }
    }

    static Appearance read(ByteBuffer in) {
        Appearance appearance = new Appearance(new float[BINS], new float[CLASSES]);
        for (float[] histogram : List.of(appearance.colours, appearance.labels)) {
            for (int i = 0; i < histogram.length; i++) {
                histogram[i] = in.getFloat();
                if (!(histogram[i] >= 0 && histogram[i] < 2)) {
                    throw new IllegalArgumentException("the state has a hint whose appearance is damaged");
                }
            }
        }
        return appearance;
    }
}
