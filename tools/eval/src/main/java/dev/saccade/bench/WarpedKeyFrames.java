package dev.saccade.bench;

import dev.saccade.engine.Settings;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.budget.Snapshot;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.util.OptionalLong;

/**
 * Whole-frame runs as often as the budget pays for, with Saccade's own carrying and fusion between them.
 *
 * <p>The background form stands for a second thread of lower priority on the same core. A run is made between two
 * frames, once the time that frames have left over adds up to a whole run. So it is in no frame's time, but it is in
 * the CPU time.
 */
final class WarpedKeyFrames implements MethodRunner {
    private final EngineRunner engine;
    private final boolean timed;
    private final double budgetFraction;
    private final double wholeMs;
    private final boolean background;
    private final ManualExecutor backgroundRuns = new ManualExecutor();
    /** In whole-frame runs. */
    private double credit;

    WarpedKeyFrames(Network network, Settings settings, Budget budget, double wholeMs, boolean background) {
        this.wholeMs = wholeMs;
        this.background = background;
        timed = budget instanceof Budget.Time;
        budgetFraction = Methods.budgetFraction(budget, wholeMs);
        engine = new EngineRunner(
                network, settings, ProbeScorer::wholeFrame, this::decide, new InferenceThreads(backgroundRuns, 1));
    }

    private Decision decide(Snapshot now) {
        int wholeFrame = now.limits().maxPixels();
        if (now.purpose() == ProbePurpose.INITIAL) {
            return Decision.RunNow.toCompletion(wholeFrame);
        }
        if (background) {
            return backgroundRuns.isIdle() ? new Decision.Submit(wholeFrame) : Decision.STOP;
        }
        return credit + budgetFraction > HeldKeyFrames.WHOLE_RUN
                ? Decision.RunNow.toCompletion(wholeFrame)
                : Decision.STOP;
    }

    @Override
    public FrameOutcome segment(CameraHistory camera, byte[] image, OptionalLong captureNanos) {
        FrameOutcome outcome = engine.segment(camera, image, captureNanos);
        double unspent = budgetFraction - (timed ? outcome.totalMs() / wholeMs : background ? 0 : outcome.observed());
        // The first frame's run is free. After it, the debt is at most one run.
        credit = Math.max(outcome.observed() > 0 && credit == 0 ? 0 : -1, credit + unspent);
        if (background && credit > HeldKeyFrames.WHOLE_RUN && !backgroundRuns.isIdle()) {
            long startedNanos = System.nanoTime();
            backgroundRuns.runNext();
            credit -= timed ? (System.nanoTime() - startedNanos) / 1e6 / wholeMs : 1;
        }
        return outcome;
    }

    @Override
    public void close() {
        engine.close();
    }
}
