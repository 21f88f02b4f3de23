package dev.saccade.bench;

import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.probe.Budget;
import java.util.Optional;
import java.util.OptionalLong;

/** The plain model whenever the budget has saved up for a whole run, and the same mask, at no cost, in between. */
final class HeldKeyFrames implements MethodRunner {
    /** The credit that pays for a run. It is under 1 so that five fifths are enough, whatever the rounding. */
    static final double WHOLE_RUN = 0.999;

    private final MethodRunner plain;
    private final double budgetFraction;
    /** In whole-frame runs. */
    private double credit;

    private Optional<KeyFrame> last = Optional.empty();

    private record KeyFrame(CameraHistory camera, FrameOutcome outcome) {}

    HeldKeyFrames(MethodRunner plain, Budget budget, double wholeMs) {
        this.plain = plain;
        budgetFraction = Methods.budgetFraction(budget, wholeMs);
    }

    @Override
    public FrameOutcome segment(CameraHistory camera, byte[] image, OptionalLong captureNanos) {
        credit += budgetFraction;
        if (last.isPresent() && last.get().camera().equals(camera) && credit <= WHOLE_RUN) {
            return last.get().outcome().held();
        }
        credit = Math.max(0, credit - 1);
        FrameOutcome outcome = plain.segment(camera, image, captureNanos);
        last = Optional.of(new KeyFrame(camera, outcome));
        return outcome;
    }

    @Override
    public void close() {
        plain.close();
    }
}
