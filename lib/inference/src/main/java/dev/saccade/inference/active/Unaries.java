package dev.saccade.inference.active;

/**
 * The paper's model of the unary potentials: independent Gaussians, with one deviation for each region. A
 * deviation of zero marks a unary that is known.
 */
public final class Unaries {
    private final float[][] means;
    private final float[] deviations;
    private int labels;

    /** Makes room for this many regions and at most this many labels. */
    public Unaries(int regions, int mostLabels) {
        means = new float[mostLabels][regions];
        deviations = new float[regions];
        labels = mostLabels;
    }

    /** Uses only the first labels from now on. */
    public void setLabelCount(int count) {
        labels = count;
    }

    /** The number of labels in use. */
    public int labelCount() {
        return labels;
    }

    /** The mean costs, by label and then region, for the caller to fill. */
    public float[][] means() {
        return means;
    }

    /** The deviations, by region, for the caller to fill. */
    public float[] deviations() {
        return deviations;
    }
}
