package dev.saccade.engine;

import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Recent;
import java.util.function.Consumer;

/** Warns, once, when a time budget cannot be kept. */
final class LateFrames {
    /** A late frame or two is a busy machine; this many in a row is the budget. */
    private static final int IN_A_ROW = 10;
    /** Room above the typical late frame for the spread, and for polish, which late frames go without. */
    private static final double HEADROOM = 1.4;

    private final Consumer<String> warn;
    private Recent totals = new Recent(0);
    private int late;
    private boolean warned;

    LateFrames(Consumer<String> warn) {
        this.warn = warn;
    }

    void note(Budget budget, Segmentation result) {
        if (warned || !(budget instanceof Budget.Time time)) {
            return;
        }
        if (result.totalMs() <= time.milliseconds()) {
            totals = late > 0 ? new Recent(0) : totals;
            late = 0;
            return;
        }
        totals.add(result.totalMs());
        warned = ++late == IN_A_ROW;
        if (warned) {
            warn.accept("a budget of " + budget + " cannot be kept on frames of " + result.size()
                    + ", so masks will be late; the smallest that would hold here is about "
                    + (long) Math.ceil(HEADROOM * totals.quantile(0.5)) + "ms");
        }
    }
}
