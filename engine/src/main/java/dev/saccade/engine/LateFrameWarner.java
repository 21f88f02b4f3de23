package dev.saccade.engine;

import dev.saccade.engine.internal.cost.RollingWindow;
import dev.saccade.engine.probe.Budget;
import java.util.function.Consumer;

/** Warns, once, when a time budget cannot be kept. */
final class LateFrameWarner {
    /** One or two late frames mean a busy machine; this many in a row mean that the budget is too small. */
    private static final int LATE_FRAMES_IN_A_ROW = 10;
    /** The suggested budget is a typical late frame's time times this, to cover the spread and polish. */
    private static final double HEADROOM = 1.4;

    private final Consumer<String> warn;
    private RollingWindow totals = new RollingWindow(0);
    private int late;
    private boolean warned;

    LateFrameWarner(Consumer<String> warn) {
        this.warn = warn;
    }

    void record(CameraState camera, Budget budget, Segmentation result) {
        if (warned || !(budget instanceof Budget.Time time)) {
            return;
        }
        if (result.totalMs() <= time.milliseconds()) {
            totals = late > 0 ? new RollingWindow(0) : totals;
            late = 0;
            return;
        }
        totals.add(result.totalMs());
        warned = ++late == LATE_FRAMES_IN_A_ROW;
        if (warned) {
            warn.accept("a budget of " + budget + " cannot be kept on frames of " + result.size()
                    + ", so masks will be late; the smallest that would hold here is about "
                    + (long) Math.ceil(HEADROOM * totals.median()) + "ms");
        }
    }
}
