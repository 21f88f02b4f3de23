package dev.saccade.engine.internal.budget;

/**
 * What a whole-frame run must be worth to be made. Worth is the expected change of labels, as a fraction of the frame,
 * with the weights that {@code ExpectedChange} describes.
 */
public final class Prices {
    /** The price under any budget. It keeps the network off changes that are only noise. */
    public static final float MIN = 0.01f;

    /** Chosen so that a drive uses about a quarter of the network, which scores above the plain model. */
    private static final float PER_SQUARED_USAGE = 1.2f;

    private Prices() {}

    /** Whether a price can hardly fall further. */
    public static boolean isLowest(float price) {
        return price < 1.5f * MIN;
    }

    /**
     * The price under {@code auto}. It rises with the camera's recent use of the network, because a network repeats its
     * errors: the more often it looks at a scene, the more of its changes are only flicker.
     *
     * @param usage input pixels a frame, as a fraction of a whole-frame run's
     */
    static float auto(float usage) {
        return MIN + PER_SQUARED_USAGE * usage * usage;
    }
}
