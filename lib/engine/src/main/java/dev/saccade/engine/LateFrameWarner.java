package dev.saccade.engine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Warns when a camera cannot keep its time budget: once for each pair of budget and frame size. */
final class LateFrameWarner {
    /** One or two late frames mean a busy machine; this many in a row mean that the budget is too small. */
    private static final int LATE_FRAMES_IN_A_ROW = 10;
    /** The suggested budget is a typical late frame's time times this, to cover the spread and polish. */
    private static final double HEADROOM = 1.4;
    /** Bounds the memory, and the log, when frames come in many sizes. */
    private static final int MAX_WARNINGS = 16;
    /** Cameras that were dropped while late leave their streaks behind, so at this many the count starts again. */
    private static final int MAX_STREAKS = 10_000;

    private final Consumer<String> warn;
    private final Map<Long, Streak> streaks = new HashMap<>();
    private final Set<Cause> reported = new HashSet<>();

    private record Cause(Budget budget, Size size) {}

    /** The times of one camera's latest frames that were all late. */
    private static final class Streak {
        private final double[] totalsMs = new double[LATE_FRAMES_IN_A_ROW];
        private int length;
    }

    LateFrameWarner(Consumer<String> warn) {
        this.warn = warn;
    }

    /**
     * {@code camera} is any number that tells the camera from others, and stays the same when its state is restored.
     */
    void record(long camera, Budget budget, Segmentation result) {
        if (result.totalMs() <= budget.deadlineMs().orElse(Double.POSITIVE_INFINITY)) {
            streaks.remove(camera);
            return;
        }
        if (streaks.size() >= MAX_STREAKS && !streaks.containsKey(camera)) {
            streaks.clear();
        }
        Streak streak = streaks.computeIfAbsent(camera, unused -> new Streak());
        streak.totalsMs[streak.length++] = result.totalMs();
        if (streak.length < LATE_FRAMES_IN_A_ROW) {
            return;
        }
        streak.length = 0;
        if (reported.size() < MAX_WARNINGS && reported.add(new Cause(budget, result.size()))) {
            Arrays.sort(streak.totalsMs);
            double medianMs = streak.totalsMs[(LATE_FRAMES_IN_A_ROW - 1) / 2];
            warn.accept("a budget of " + new Budget.Time(budget.deadlineMs().orElseThrow())
                    + " cannot be kept on frames of " + result.size()
                    + ", so masks will be late; the smallest that would hold here is about "
                    + (long) Math.ceil(HEADROOM * medianMs) + "ms");
        }
    }
}
