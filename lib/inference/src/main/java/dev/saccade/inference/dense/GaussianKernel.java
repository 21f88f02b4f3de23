package dev.saccade.inference.dense;

/**
 * One term of the pairwise cost: two pixels with different labels each pay {@code weight} times a Gaussian of
 * their distance in position and colour.
 *
 * @param pixels the deviation in position
 * @param levels the deviation in each colour channel, from 0 to 255; infinite if colour plays no part
 */
public record GaussianKernel(double pixels, double levels, double weight) {
    /** Narrower than this, a kernel joins no two pixels or colours, and float features would lose their units. */
    private static final double LEAST_DEVIATION = 0.1;
    /** A thousand times any useful weight, and far from overflowing a float sum. */
    private static final double MOST_WEIGHT = 1e6;

    /** Refuses values that define no kernel. */
    public GaussianKernel {
        if (!(pixels >= LEAST_DEVIATION && levels >= LEAST_DEVIATION)) {
            throw new IllegalArgumentException(
                    "a kernel's deviation must be at least " + LEAST_DEVIATION + ", not " + Math.min(pixels, levels));
        }
        if (!(weight >= 0 && weight <= MOST_WEIGHT)) {
            throw new IllegalArgumentException(
                    "a kernel's weight must not be negative, NaN or over a million, but is " + weight);
        }
    }

    /** A kernel on position alone. */
    public static GaussianKernel spatial(double pixels, double weight) {
        return new GaussianKernel(pixels, Double.POSITIVE_INFINITY, weight);
    }

    /** A kernel on position and colour. */
    public static GaussianKernel bilateral(double pixels, double levels, double weight) {
        return new GaussianKernel(pixels, levels, weight);
    }

    Lattice lattice(int width, int height, byte[] colours) {
        float[][] features = new float[Double.isInfinite(levels) ? 2 : 5][width * height];
        float perPixel = (float) (1 / pixels);
        float perLevel = (float) (1 / levels);
        for (int y = 0, a = 0; y < height; y++) {
            for (int x = 0; x < width; x++, a++) {
                features[0][a] = x * perPixel;
                features[1][a] = y * perPixel;
            }
        }
        for (int channel = 0; channel < features.length - 2; channel++) {
            float[] plane = features[2 + channel];
            for (int a = 0; a < plane.length; a++) {
                plane[a] = (colours[3 * a + channel] & 255) * perLevel;
            }
        }
        return new Lattice(features.length).build(features, width * height, (float) weight);
    }
}
