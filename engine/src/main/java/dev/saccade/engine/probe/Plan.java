package dev.saccade.engine.probe;

import dev.saccade.engine.image.Size;
import java.util.Map;
import java.util.Optional;

/**
 * Shares a frame's time among the stages that are still to come, from what they took lately. One for each frame size.
 *
 * <p>Three things absorb a bad forecast, in turn: polish shrinks to the time that is left, the network's call is
 * aborted, and some slack is kept back, which grows while frames are late.
 */
public final class Plan {
    private static final double LEAST_SLACK = 0.03;
    /** More would waste the budget without helping: what is left is the machine's own pauses. */
    private static final double MOST_SLACK = 0.12;
    /** Slack rises by this after a late frame, and takes 200 good frames to lose it, so it settles where 1 in 200 is late. */
    private static final double SLACK_STEP = 0.03;

    private static final int FRAMES_PER_LATE = 200;
    /** Time set aside for polish is taken from the network, so it is at most this share of the budget. */
    private static final double MOST_POLISH = 0.1;
    /** The share of a full polish's time that goes on scanning the grid, however few cells are then solved. */
    private static final double POLISH_FIXED = 0.12;

    private final Recent fuse = new Recent(1.5);
    /** What a full polish would have taken. */
    private final Recent polish = new Recent(4);

    private final Recent encode;
    private final boolean polishing;
    private double slack = 2 * LEAST_SLACK;

    /** Starts from guesses that suit a desktop core. */
    public Plan(Size source, boolean polishing) {
        this.polishing = polishing;
        encode = new Recent(1 + source.area() / 4e5);
    }

    /** The time into the frame by which the network should be done, for all that follows to fit. */
    double networkEndMs(double budgetMs) {
        double forPolish = polishing ? Math.min(polish.quantile(0.5), MOST_POLISH * budgetMs) : LEAST_SLACK * budgetMs;
        return polishEndMs(budgetMs) - fuse.quantile(0.5) - forPolish;
    }

    /** The time into the frame after which an answer would make the mask late, even with no polish. */
    double abortMs(double budgetMs) {
        return (1 - 0.6 * slack) * budgetMs - encode.forecast() - fuse.forecast();
    }

    /** How much of a full polish fits the time left, from 0 to 1. */
    public double polishShare(double budgetMs, double elapsedMs) {
        double fits = (polishEndMs(budgetMs) - elapsedMs) / polish.forecast();
        // The least polish may use the slack.
        boolean leastFits = abortMs(budgetMs) + fuse.forecast() - elapsedMs > 2 * POLISH_FIXED * polish.quantile(0.5);
        return leastFits ? Math.max(POLISH_FIXED, Math.min(1, (fits - POLISH_FIXED) / (1 - POLISH_FIXED))) : 0;
    }

    /** The time into the frame at which drawing should start. */
    public double polishEndMs(double budgetMs) {
        return (1 - slack) * budgetMs - encode.forecast();
    }

    /** Learns from a finished frame, on which this share of a full polish was made. */
    public void learn(Stopwatch frame, Budget budget, double polishShare) {
        Map<Stage, Double> stagesMs = frame.stagesMs();
        Optional.ofNullable(stagesMs.get(Stage.FUSE)).ifPresent(fuse::add);
        Optional.ofNullable(stagesMs.get(Stage.ENCODE)).ifPresent(encode::add);
        // A frame with no time for polish lowers the estimate, or one slow spell would switch it off for good.
        polish.add(
                polishShare == 0
                        ? 0.9 * polish.quantile(0.5)
                        : Math.max(1e-3, stagesMs.getOrDefault(Stage.POLISH, 0.0))
                                / (POLISH_FIXED + (1 - POLISH_FIXED) * polishShare));
        if (budget instanceof Budget.Time time) {
            slack = Math.max(
                    LEAST_SLACK,
                    Math.min(
                            MOST_SLACK,
                            slack
                                    + (frame.totalMs() > time.milliseconds()
                                            ? SLACK_STEP
                                            : -SLACK_STEP / FRAMES_PER_LATE)));
        }
    }
}
