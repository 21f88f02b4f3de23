package dev.saccade.engine.internal.budget;

import dev.saccade.engine.probe.Budget;

/**
 * The rules of one kind of {@link Budget}. Every method is a pure function of its arguments: a policy reads no clock
 * and keeps no state. The defaults suit a budget with no deadline.
 */
public interface BudgetPolicy {
    /** The policy for a budget. */
    static BudgetPolicy of(Budget budget) {
        if (budget instanceof Budget.Auto auto) {
            return auto.live() ? new TimePolicy(Budget.Auto.LIVE_MS, /* pricesUsage= */ true) : new UnlimitedPolicy();
        } else if (budget instanceof Budget.Time time) {
            return new TimePolicy(time.milliseconds(), /* pricesUsage= */ false);
        } else if (budget instanceof Budget.Share share) {
            return new SharePolicy(share.percent() / 100);
        } else if (budget instanceof Budget.Full) {
            return new FullPolicy();
        }
        throw new IllegalArgumentException("no policy for the budget " + budget);
    }

    /** What the frame should do next about the network. */
    Decision decide(Snapshot now);

    /** What is left for detail, once the frame has made its other probes. */
    default DetailAllowance detail(Snapshot now) {
        return DetailAllowance.of(
                DetailAllowance.MAX_WHOLE_FRAMES * now.limits().maxPixels());
    }

    /** Whether a camera that uses the network much must show more gain for it, as under {@code auto}. */
    default boolean pricesUsage() {
        return false;
    }

    /** Whether running the whole frame would take less time than choosing a probe and running that. */
    default boolean isWholeFrameCheaper(Snapshot now) {
        return false;
    }

    /** Whether the network has so much time that Active MAP's superpixels and samples are worth theirs. */
    default boolean allowsRegions(Snapshot now) {
        return true;
    }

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

    /** Whether there is such a time. */
    default boolean hasDeadline() {
        return Double.isFinite(deadlineMs());
    }

    /** Whether there is time for a finer optical flow, at this time into the frame. */
    default boolean allowsFineFlow(double elapsedMs) {
        return true;
    }
}
