package dev.saccade.engine.internal.budget;

import dev.saccade.engine.probe.Budget;

/**
 * The rules of one kind of {@link Budget}. Every method is a pure function of its arguments: a policy reads no clock
 * and keeps no state. The defaults suit a budget with no deadline.
 */
public interface BudgetPolicy {
    /** The policy for a budget. */
    static BudgetPolicy of(Budget budget) {
        if (budget instanceof Budget.Time time) {
            return new TimePolicy(time.milliseconds());
        } else if (budget instanceof Budget.Share share) {
            return new SharePolicy(share.percent() / 100);
        } else if (budget instanceof Budget.Auto) {
            return new SharePolicy(0.3);
        } else if (budget instanceof Budget.Full) {
            return new FullPolicy();
        }
        throw new IllegalArgumentException("no policy for the budget " + budget);
    }

    /** What the frame should do next about the network. */
    Decision decide(Snapshot now);

    /** The camera's pixel credit for a new frame, given what its last frame left unspent. */
    default int creditForFrame(int unspentPixels, ProbeLimits limits) {
        return unspentPixels;
    }

    /** Whether every probe is the whole frame at full resolution, so that nothing need be scored. */
    default boolean alwaysWholeFrame() {
        return false;
    }

    /** The time into the frame by which its mask is due. */
    default double deadlineMs() {
        return Double.POSITIVE_INFINITY;
    }

    /** Whether there is time for a finer optical flow, at this time into the frame. */
    default boolean allowsFineFlow(double elapsedMs) {
        return true;
    }

    /**
     * Whether there is time to refine a background probe's accumulated flow, and then to fuse it if {@code thenFuse}.
     */
    default boolean allowsFlowRefinement(Snapshot now, boolean thenFuse) {
        return true;
    }

    /** How much polish there is time for. */
    default PolishAllowance polishAllowance(Snapshot now) {
        return new PolishAllowance(1, Double.POSITIVE_INFINITY);
    }

    /**
     * What polish may take.
     *
     * @param effort the fraction of its full work, from 0 (skip it) to 1
     * @param stopAtMs the time into the frame at which it must stop
     */
    record PolishAllowance(double effort, double stopAtMs) {}
}
