package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.budget.BudgetPolicy;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.cost.FrameCosts;
import dev.saccade.engine.internal.hint.Continuity;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;

/** One frame on its way through the pipeline: its inputs, and a running account of what it has done. */
public final class FrameJob {
    final WorkingFrame frame;
    final OptionalLong captureNanos;
    final CameraHistory camera;
    final BudgetPolicy policy;
    final Stopwatch stopwatch;
    final SplittableRandom random;
    final FrameCosts costs = new FrameCosts();

    /** The boxes of the probes that were run to completion or submitted, in order. */
    final List<Box> probedBoxes = new ArrayList<>();
    /** Whether part of the frame is as it was in the last. */
    boolean fixedCamera;
    /** Since the camera's last frame was captured; 0 if that is not known. */
    double elapsedSeconds;
    /** How the frame follows the camera's last. */
    Continuity continuity = Continuity.BREAK;

    /** The flow back to that frame, if any was found. It refers to a workspace. */
    Optional<Flow> flow = Optional.empty();

    /** The contradiction that the flow's error predicts for a moving view; otherwise 0. */
    float expectedContradiction;

    /** Why the next probe would be made. */
    ProbePurpose purpose = ProbePurpose.ROUTINE;
    /** The input pixels of the probes that ran to completion on this thread. */
    int spentPixels;
    /** The input pixels of the background probe that this frame collected. */
    int collectedPixels;

    /** The input pixels of the fused probes that were chosen by scoring. */
    int chosenPixels;

    /** The solver steps that polishing this frame's observations took. */
    int polishSteps;

    /** The frame's scores, once it has been scored. */
    Optional<ProbeScorer.Ranking> ranking = Optional.empty();

    /** As in {@link FrameResult}. */
    double expectedChange;

    double measuredChange;

    /**
     * Prepares a frame.
     *
     * @param frame its pixels, already at the working size
     * @param captureNanos when the camera took it, if that is known
     * @param stopwatch started when the frame came in
     */
    public FrameJob(
            WorkingFrame frame,
            OptionalLong captureNanos,
            CameraHistory camera,
            BudgetPolicy policy,
            Stopwatch stopwatch) {
        this.frame = frame;
        this.captureNanos = captureNanos;
        this.camera = camera;
        this.policy = policy;
        this.stopwatch = stopwatch;
        random = camera.nextFrame();
    }

    int observedPixels() {
        return spentPixels + collectedPixels;
    }

    Optional<ProbeScorer.Regions> regions() {
        return ranking.flatMap(ProbeScorer.Ranking::regions);
    }

    /** The contradiction of the camera's recent probes, or that expected in this frame if it is more. */
    float contradiction(TemporalState temporal) {
        return Math.max(expectedContradiction, temporal.probes().statistics().contradiction());
    }
}
