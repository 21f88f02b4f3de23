package dev.saccade.engine.internal.budget;

/** What a {@link BudgetPolicy} tells a frame to do next. Times are counted from the frame's start. */
public sealed interface Decision {
    /** The only {@link Stop} needed. */
    Decision STOP = new Stop();

    /** Make no more probes in this frame. */
    record Stop() implements Decision {}

    /** Wait for the camera's background probe, at most until this time, which may be infinite. */
    record Wait(double untilMs) implements Decision {}

    /** Make a probe. */
    sealed interface MakeProbe extends Decision {
        /** The most input pixels that it may have. */
        int maxPixels();
    }

    /**
     * Run a probe on the frame's own thread.
     *
     * @param fusedByMs abort the probe if it could no longer be fused by this time; infinite if it must finish
     */
    record RunNow(int maxPixels, double fusedByMs) implements MakeProbe {
        /** A probe that is never aborted. */
        public static RunNow toCompletion(int maxPixels) {
            return new RunNow(maxPixels, Double.POSITIVE_INFINITY);
        }

        /** Whether the probe has a deadline. */
        public boolean isAbortable() {
            return Double.isFinite(fusedByMs);
        }
    }

    /** Start a probe in the background. A later frame fuses its observation. */
    record Submit(int maxPixels) implements MakeProbe {}
}
