package dev.saccade.engine.internal.cost;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Stage;

/**
 * Learns what each step costs for one frame size, and gives the {@link CostEstimate} from which a time budget is
 * planned. It holds no policy. The initial guesses suit a desktop core.
 */
public final class CostModel {
    private static final double MIN_SAFETY_MARGIN = 0.03;
    /** A larger margin would waste the budget: the frames that are still late are so from the machine's own pauses. */
    private static final double MAX_SAFETY_MARGIN = 0.16;
    /** The margin rises by this after a late frame. */
    private static final double SAFETY_MARGIN_STEP = 0.02;
    /** The margin loses one step over this many punctual frames, so it settles where about one in this many is late. */
    private static final int FRAMES_PER_LATE_FRAME = 200;
    /** The first frames of a size also allocate its workspaces, so their lateness says nothing about later ones. */
    private static final int SETTLING_FRAMES = 4;

    private final NetworkLatency network;
    private final RollingWindow carriedAtMs = new RollingWindow(0);
    private final RollingWindow selectMs = new RollingWindow(1.5);
    private final RollingWindow fuseMsPerCell = new RollingWindow(1e-4);
    private final RollingWindow polishMsPerCell = new RollingWindow(0);
    private final RollingWindow codingMs = new RollingWindow(0);
    private final RollingWindow outputMs;
    private double safetyMargin = MIN_SAFETY_MARGIN;
    private int frames;

    /** {@code network} is shared by all frame sizes, since it depends only on the size of a probe. */
    public CostModel(NetworkLatency network, Size source) {
        this.network = network;
        outputMs = new RollingWindow(1 + source.area() / 4e5);
    }

    /** The part that learns from each call of the network, as soon as the call ends. */
    public NetworkLatency network() {
        return network;
    }

    /** The current predictions. */
    public CostEstimate estimate() {
        return new CostEstimate(
                network.estimate(),
                selectMs.forecast(),
                fuseMsPerCell.median(),
                polishMsPerCell.median(),
                outputMs.forecast(),
                codingMs.best(),
                frames < SETTLING_FRAMES ? 0 : carriedAtMs.best() + selectMs.best() + outputMs.median(),
                safetyMargin);
    }

    /** Learns from a finished frame. {@code deadlineMs} is infinite if it had no time budget. */
    public void learn(FrameCosts frame, double deadlineMs) {
        // A frame that did not probe, as most of a quiet camera's do not, says little about one that does.
        if (frame.fusedCells() > 0) {
            carriedAtMs.add(frame.ms(Stage.DECODE, Stage.CARRY));
            fuseMsPerCell.add(frame.ms(Stage.FUSE) / frame.fusedCells());
            if (frame.stagesMs().containsKey(Stage.SELECT)) {
                selectMs.add(frame.ms(Stage.REGIONS, Stage.SELECT));
            }
        }
        if (frame.polishedCells() > 0) {
            polishMsPerCell.add(frame.ms(Stage.POLISH) / frame.polishedCells());
        }
        outputMs.add(frame.ms(Stage.ENCODE));
        codingMs.add(frame.ms(Stage.DECODE, Stage.ENCODE));
        frames = Math.min(frames + 1, SETTLING_FRAMES);
        if (frames == SETTLING_FRAMES && Double.isFinite(deadlineMs)) {
            adaptSafetyMargin(frame.totalMs(), deadlineMs);
        }
    }

    private void adaptSafetyMargin(double totalMs, double deadlineMs) {
        // Frames so late that no margin would help are ignored, or one overloaded camera would raise the margin for
        // all.
        if (totalMs < (1 + 2 * MAX_SAFETY_MARGIN) * deadlineMs) {
            double step = totalMs > deadlineMs ? SAFETY_MARGIN_STEP : -SAFETY_MARGIN_STEP / FRAMES_PER_LATE_FRAME;
            safetyMargin = Math.max(MIN_SAFETY_MARGIN, Math.min(MAX_SAFETY_MARGIN, safetyMargin + step));
        }
    }
}
