package dev.saccade.engine.internal.budget;

/**
 * The price that all the live cameras of one worker pay for the network. It rises while frames have to be skipped, and
 * falls while none are. Since each camera makes just the probes that are worth this price, the worker's time goes where
 * it changes the most labels. A refresh is made at any price, so no camera starves.
 */
public final class Contention {
    /** Above this price cameras make little but their refreshes, so a higher one would save nothing. */
    private static final float MAX_PRICE = 2;

    /** The price is multiplied by this for each frame that comes after skipped ones. */
    private static final float RISE = 1.25f;

    /** The same for any other frame. The two balance when about one frame in twenty follows a skip. */
    private static final float FALL = 0.988f;

    private float price = Prices.MIN;
    private boolean skipped;

    /** Notes that frames were skipped. */
    public void recordSkip() {
        skipped = true;
    }

    /** Counts a frame, and returns the price for it. */
    public float nextPrice() {
        price = Math.max(Prices.MIN, Math.min(MAX_PRICE, price * (skipped ? RISE : FALL)));
        skipped = false;
        return price;
    }
}
