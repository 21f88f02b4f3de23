package dev.saccade.engine.probe;

import dev.saccade.engine.belief.Drift;
import dev.saccade.engine.image.Size;
import org.jspecify.annotations.Nullable;

/** One camera's account of probes: what it has saved up, and the probe that is still out. */
public final class Ledger {
    private int savedPixels;
    private int sinceAnswer;
    private Eye.@Nullable Errand pending;
    private @Nullable Drift drift;
    /** That of the last answer, which may be fused after the next probe has left. */
    private @Nullable Drift lastDrift;

    /** Opens an account with input pixels saved from earlier frames. */
    public Ledger(int savedPixels) {
        this.savedPixels = savedPixels;
    }

    /** Input pixels that a share budget has saved towards a probe. This alone needs storing. */
    public int savedPixels() {
        return savedPixels;
    }

    void setSavedPixels(int pixels) {
        savedPixels = pixels;
    }

    /** The frames in a row, before this one, that had no answer in time. */
    int misses() {
        return sinceAnswer - 1;
    }

    void nextFrame() {
        sinceAnswer = Math.min(sinceAnswer + 1, Short.MAX_VALUE);
    }

    void answered() {
        sinceAnswer = 0;
    }

    void expect(Eye.Errand errand, Size grid, byte[][] lab) {
        pending = errand;
        Drift next = lastDrift != null ? lastDrift : new Drift(grid);
        next.restart(lab);
        lastDrift = drift;
        drift = next;
    }

    Eye.@Nullable Errand pending() {
        return pending;
    }

    /** The motion since the frame of the probe that is out, if one is. */
    public @Nullable Drift drift() {
        return pending == null ? null : drift;
    }

    /** Stops expecting an answer. */
    public void dropPending() {
        if (pending != null) {
            pending.answer().cancel(false);
            pending = null;
        }
    }
}
