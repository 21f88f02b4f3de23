package dev.saccade.engine.internal.budget;

import dev.saccade.engine.internal.cost.CostEstimate;

/**
 * The latest time at which each step of a frame can end, worked backwards from its deadline. Times are in milliseconds
 * from the frame's start.
 *
 * <pre>
 * | decode, carry | wait | select | network | fuse | final MAP | polish | output | safety margin |
 *                    waitEnd           networkEnd                   polishEnd                 deadline
 * </pre>
 */
record FrameTimeline(double deadlineMs, CostEstimate costs, boolean polishes) {
    /** The fraction of the budget that is reserved for polish. Further time improves accuracy more in the network. */
    private static final double POLISH_FRACTION = 0.04;
    /** A probe is aborted only once it has also used this fraction of the safety margin. */
    private static final double MARGIN_USED_BEFORE_ABORT = 0.25;

    double polishEndMs() {
        return (1 - costs.safetyMargin()) * deadlineMs - costs.output().forecastMs();
    }

    /** The time that polish is planned to get. */
    double plannedPolishMs() {
        return polishes ? POLISH_FRACTION * deadlineMs : 0;
    }

    /** The time of the smallest polish worth running: its fixed cost, and as much again. */
    double minPolishMs() {
        return polishes
                ? 2 * CostEstimate.POLISH_FIXED_FRACTION * costs.polish().typicalMs()
                : 0;
    }

    /** For a probe that leaves this many cells to fuse. */
    double networkEndMs(int cells) {
        return polishEndMs() - plannedPolishMs() - costs.finalMapMs() - cells * costs.fuseMsPerCell();
    }

    /** Waiting for a background probe must leave time to fuse it and to choose the next. */
    double waitEndMs() {
        return networkEndMs(0) - costs.lateFuseMs() - costs.selectMs();
    }

    /** If fusion ended later than this, the mask would be late even with the smallest polish. */
    double lastFusionEndMs() {
        double margin = (1 - MARGIN_USED_BEFORE_ABORT) * costs.safetyMargin();
        return (1 - margin) * deadlineMs - costs.output().forecastMs() - minPolishMs() - costs.finalMapMs();
    }
}
