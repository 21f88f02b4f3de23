package dev.saccade.engine.internal.budget;

import dev.saccade.engine.internal.cost.CostEstimate;

/**
 * The latest time at which each step of a frame can end, worked backwards from its deadline. Times are in milliseconds
 * from the frame's start.
 *
 * <pre>
 * | decode, carry | wait | select | network | polish, fuse | output | safety margin |
 *                    waitEnd           networkEnd                               deadline
 * </pre>
 */
record FrameTimeline(double deadlineMs, CostEstimate costs) {
    /** A probe is aborted only once it has also used this fraction of the safety margin. */
    private static final double MARGIN_USED_BEFORE_ABORT = 0.5;

    /** For a probe that leaves this many cells to polish and fuse. */
    double networkEndMs(int cells) {
        return (1 - costs.safetyMargin()) * deadlineMs
                - costs.outputMs()
                - cells * (costs.polishMsPerCell() + costs.fuseMsPerCell());
    }

    /** Waiting for a background probe must leave time to fuse it over this many cells, and to choose the next. */
    double waitEndMs(int cells) {
        return networkEndMs(0) - cells * costs.fuseMsPerCell() - costs.selectMs();
    }

    /** If fusion ended later than this, the mask would probably be late. */
    double lastFusionEndMs() {
        double margin = (1 - MARGIN_USED_BEFORE_ABORT) * costs.safetyMargin();
        return (1 - margin) * deadlineMs - costs.outputMs();
    }
}
