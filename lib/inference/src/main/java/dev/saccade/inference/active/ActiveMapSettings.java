package dev.saccade.inference.active;

/**
 * The settings of {@link ActiveMap}. The paper's sigma is in {@link Unaries}.
 *
 * @param values T: how many values are drawn for each unknown unary
 * @param repeats K: how many samples share each value
 * @param smoothness the paper's lambda, the weight of the Potts edges
 * @param reach the geodesic distance over which an answer's influence falls by a factor of e. Above 0, unknown
 *     unaries have their means replaced by a lean towards the nearest answer, and {@link Reward#ELC} credits a region
 *     with the change around it. 0 leaves the means alone, as the paper does, and suits probes that cover many regions
 * @param areaOfInfluence true for Algorithm 2; false for Algorithm 1, which samples again after every probe
 */
public record ActiveMapSettings(
        Reward reward, int values, int repeats, float smoothness, float reach, boolean areaOfInfluence) {
    /** Far past the paper's 25, and a bound on the workspace. */
    private static final int MOST_SAMPLES = 10_000;

    /** Refuses values that the method cannot run with. */
    public ActiveMapSettings {
        if (values < 1 || repeats < 1 || (long) values * repeats > MOST_SAMPLES) {
            throw new IllegalArgumentException("T and K must be at least 1 and give at most " + MOST_SAMPLES
                    + " samples, not " + values + " and " + repeats);
        }
        if (!(smoothness >= 0 && reach >= 0 && Float.isFinite(smoothness + reach))) {
            throw new IllegalArgumentException(
                    "the smoothness weight and the reach must be numbers from 0, not " + smoothness + " and " + reach);
        }
    }

    /** T times K. */
    public int samples() {
        return values * repeats;
    }
}
