package dev.saccade.engine.internal.budget;

import java.util.Optional;

/** The rules that hold under every kind of budget. */
final class ProbePreconditions {
    /** A frame waits for a background probe of this age even if that makes it late, so that masks cannot go stale. */
    static final int MAX_PENDING_FRAMES = 30;

    private ProbePreconditions() {}

    /** The decision that these rules force, or empty if the budget decides. */
    static Optional<Decision> apply(Snapshot now) {
        if (now.pending().isPresent()) {
            // A camera has at most one probe in the background, and makes no other meanwhile.
            boolean overdue = now.pending().get().ageFrames() >= MAX_PENDING_FRAMES;
            return Optional.of(overdue ? new Decision.Wait(Double.POSITIVE_INFINITY) : Decision.STOP);
        }
        boolean firstProbeWasAborted = now.purpose() == ProbePurpose.ADDITIONAL && now.spentPixels() == 0;
        boolean spentWholeFrame = now.spentPixels() >= now.limits().maxPixels();
        return firstProbeWasAborted || spentWholeFrame ? Optional.of(Decision.STOP) : Optional.empty();
    }
}
