package dev.saccade.engine.model;

/**
 * The weights that suit a model's output; {@code saccade eval --tune} searches them.
 *
 * @param smoothness Active MAP's lambda: the weight of the region CRF's edges
 * @param sigma the deviation of a region's unary when its evidence is one fresh observation
 * @param polish how strongly polish follows the image's colours: its kernel's weight is in proportion to this, and 0 is
 *     no polish
 */
public record Tuning(float smoothness, float sigma, float polish) {
    /** What a card without {@code tuning} gets. */
    public static final Tuning DEFAULT = new Tuning(0.2f, 1f, 0.07f);

    /** Refuses weights that make no sense. */
    public Tuning {
        if (!(smoothness >= 0 && sigma > 0 && polish >= 0 && Float.isFinite(smoothness + sigma + polish))) {
            throw new ModelException("\"tuning\" needs a sigma above 0, and smoothness and polish from 0");
        }
    }
}
