package dev.saccade.engine.internal.hint;

/**
 * How much each kind of evidence counts when an outline is fitted, in log-odds. The values came from a search on the
 * clips that {@code docs/benchmarks.md} measures corrections on.
 *
 * @param margin how far beyond the expected outline to look, as a fraction of the object's side
 * @param bias added to every cell
 * @param colour times the log-ratio of a colour's frequency in the object and around it
 * @param label the same for the model's class
 * @param motion for a cell that only the object's motion explains
 * @param foreignFlow against a cell beyond the expected outline whose flow is not the object's
 * @param distance against a cell at the far side of the margin
 * @param smoothness the cost of an outline between two cells of one colour
 * @param classEdge the fraction of that cost that is paid where the model's class changes
 * @param companions how much the cells that move along with the object add to its appearance, for their area
 * @param companionLabels the fraction of that which applies to their classes
 * @param companionError the levels by which the flow must explain such a cell better than the surroundings' motion does
 */
record FitWeights(
        float margin,
        float bias,
        float colour,
        float label,
        float motion,
        float foreignFlow,
        float distance,
        float smoothness,
        float classEdge,
        float companions,
        float companionLabels,
        float companionError) {
    /** For growing from a click to the whole object. */
    static final FitWeights SELECTING = new FitWeights(0.3f, 0.1f, 0.45f, 1, 1.5f, 2.5f, 2.5f, 4, 0.8f, 1, 1, 9);

    /** For an object whose outline was known a frame ago. */
    static final FitWeights FOLLOWING = new FitWeights(0.5f, -0.35f, 0.75f, 0.6f, 2, 2, 3, 2, 0.3f, 0.35f, 0.4f, 1);
}
