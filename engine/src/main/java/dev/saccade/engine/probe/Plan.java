package dev.saccade.engine.probe;

import dev.saccade.engine.image.Size;
import java.util.Map;

/**
 * Shares a frame's time among the stages that are still to come, from what they took lately. One for each frame size.
 *
 * <p>Three things absorb a bad forecast, in turn: polish shrinks to the time that is left, the network's call is
 * aborted, and some slack is kept back, which grows while frames are late.
 */
public final class Plan {
    private static final double LEAST_SLACK = 0.03;
    /** More would waste the budget without helping: what is left is the machine's own pauses. */
    private static final double MOST_SLACK = 0.16;
    /**
     * Slack rises by this after a late frame, and takes 200 good frames to lose it, so it settles where 1 in 200 is
     * late.
     */
    private static final double SLACK_STEP = 0.02;

    private static final int FRAMES_PER_LATE = 200;
    private static final int SETTLING_FRAMES = 4;
    /**
     * Time gains more in the network than in polish, which gets this share of the budget. More gained nothing that
     * shows.
     */
    private static final double FOR_POLISH = 0.04;
    /** The share of a full polish's time that goes on scanning the grid, however few cells are then solved. */
    private static final double POLISH_FIXED = 0.12;

    /** Fusing one cell of an answer. */
    private final Recent fuse = new Recent(1e-4);
    /** Fusing an answer from the background. */
    private final Recent fuseLate = new Recent(3);
    /** Cutting regions and choosing a probe. */
    private final Recent attend = new Recent(1.5);
    /** Decoding and encoding, which grow with the frame's size. */
    private final Recent coding = new Recent(0);
    /** What a full polish would have taken. */
    private final Recent polish = new Recent(4);

    private final Recent encode;
    /** A frame's time with no network and no polish. */
    private final Recent bare = new Recent(0);

    private int frames;

    private double slack = LEAST_SLACK;

    /** What a frame fused: the cells of its own probes, and whether an answer from the background. */
    public record Fused(int cells, boolean late) {}

    /** Starts from guesses that suit a desktop core. */
    public Plan(Size source) {
        encode = new Recent(1 + source.area() / 4e5);
    }

    /**
     * The time into the frame by which the network should be done with a probe of these cells, for all that follows to
     * fit.
     */
    double networkEndMs(double budgetMs, int cells) {
        return polishEndMs(budgetMs) - cells * fuse.quantile(0.5) - FOR_POLISH * budgetMs;
    }

    /**
     * The time into the frame until which a background answer can be waited for, with the next probe still to choose.
     */
    double waitEndMs(double budgetMs) {
        return networkEndMs(budgetMs, 0) - fuseLate.quantile(0.75) - attend.forecast();
    }

    /**
     * The last time into the frame at which to start mending a chained flow, which costs about as much as its fusion.
     */
    double mendStartMs(double budgetMs, boolean thenFuse) {
        return networkEndMs(budgetMs, 0) - (thenFuse ? 2 : 1) * fuseLate.quantile(0.75);
    }

    /** What decoding and encoding take when the machine is quiet. */
    double codingMs() {
        return coding.quantile(0.1);
    }

    /** Notes how far this frame has come, and says whether frames lately have all left too little for the network. */
    boolean isHopeless(double budgetMs, double elapsedMs, double neededMs) {
        bare.add(elapsedMs + attend.quantile(0.1) + encode.quantile(0.5));
        return frames == SETTLING_FRAMES && budgetMs - bare.quantile(0.1) < neededMs + leastPolishMs();
    }

    /** The time into the frame after which an answer would make the mask late, even with the least polish. */
    double abortMs(double budgetMs, int cells) {
        return (1 - 0.75 * slack) * budgetMs - encode.forecast() - cells * fuse.quantile(0.5) - leastPolishMs();
    }

    private double leastPolishMs() {
        return 2 * POLISH_FIXED * polish.quantile(0.5);
    }

    /**
     * How much of a full polish to make, from 0 to 1. A frame that ran no probe itself may give it all that is left.
     */
    public double polishShare(double budgetMs, double elapsedMs, boolean probed) {
        double leftMs = polishEndMs(budgetMs) - elapsedMs;
        double fits = (probed ? Math.min(leftMs, FOR_POLISH * budgetMs) : leftMs) / polish.forecast();
        // The least polish may use the slack.
        boolean leastFits = elapsedMs + leastPolishMs() + encode.quantile(0.5) < budgetMs;
        return leastFits ? Math.max(POLISH_FIXED, Math.min(1, (fits - POLISH_FIXED) / (1 - POLISH_FIXED))) : 0;
    }

    /** The time into the frame at which drawing should start. */
    public double polishEndMs(double budgetMs) {
        return (1 - slack) * budgetMs - encode.forecast();
    }

    /** Learns from a finished frame: what it fused, and what share of a full polish was made. */
    public void learn(Stopwatch frame, Budget budget, Fused fused, double polishShare) {
        Map<Stage, Double> stagesMs = frame.stagesMs();
        if (fused.late() && fused.cells() == 0) {
            fuseLate.add(stagesMs.getOrDefault(Stage.FUSE, 0.0));
        } else if (!fused.late() && fused.cells() > 0) {
            fuse.add(stagesMs.getOrDefault(Stage.FUSE, 0.0) / fused.cells());
        }
        attend.add(stagesMs.getOrDefault(Stage.REGIONS, 0.0) + stagesMs.getOrDefault(Stage.SELECT, 0.0));
        encode.add(stagesMs.getOrDefault(Stage.ENCODE, 0.0));
        coding.add(stagesMs.getOrDefault(Stage.DECODE, 0.0) + stagesMs.getOrDefault(Stage.ENCODE, 0.0));
        // A frame with no time for polish lowers the estimate, or one slow spell would switch it off for good.
        polish.add(
                polishShare == 0
                        ? 0.9 * polish.quantile(0.5)
                        : Math.max(1e-3, stagesMs.getOrDefault(Stage.POLISH, 0.0))
                                / (POLISH_FIXED + (1 - POLISH_FIXED) * polishShare));
        // The first frames of a size also pay for its workspaces, which says nothing of those to come.
        frames = Math.min(frames + 1, SETTLING_FRAMES);
        // No slack would have saved a frame that is far too late, and another camera may have a budget that it can
        // keep.
        if (budget instanceof Budget.Time time
                && frames == SETTLING_FRAMES
                && frame.totalMs() < (1 + 2 * MOST_SLACK) * time.milliseconds()) {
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
