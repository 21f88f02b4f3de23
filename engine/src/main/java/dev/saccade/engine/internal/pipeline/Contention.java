package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.budget.Prices;

/**
 * The price that all the live cameras of one worker pay for the network. It rises while the worker is overloaded, and
 * falls while it is not. Since each camera makes just the probes that are worth this price, the worker's time goes
 * where it changes the most labels. A refresh is made at any price, so no camera starves.
 *
 * <p>The price also falls once the network has less than a fifth of the time. A higher one could then save little, and
 * the masks would suffer more than they do from skipped frames.
 */
public final class Contention {
    /** Above this price cameras make little but their refreshes, so a higher one would save nothing. */
    private static final float MAX_PRICE = 2;

    /** The price is multiplied by this once for each overload, at one of the next frames. */
    private static final float RISE = 1.15f;

    /** The same for any other frame. The two balance when there is about one overload in thirty frames. */
    private static final float FALL = 0.995f;

    /** No more are kept: these already raise the price nearly thirty times. */
    private static final int MAX_OVERLOADS = 24;

    private static final double MIN_NETWORK_FRACTION = 0.2;

    /** The weight that the sums of times keep at each frame, so that they span about the last fifty. */
    private static final double DECAY = 0.98;

    private float price = Prices.MIN;
    private double networkMs;
    private double totalMs;
    private int overloads;

    /** Notes that a frame was skipped, or that the worker had hardly any time to spare. */
    public void recordOverload() {
        overloads = Math.min(MAX_OVERLOADS, overloads + 1);
    }

    /** Notes a finished frame's times, and sets the price for the next. */
    public void recordFrame(double frameNetworkMs, double frameTotalMs) {
        networkMs = DECAY * networkMs + frameNetworkMs;
        totalMs = DECAY * totalMs + frameTotalMs;
        boolean rises = overloads > 0 && networkMs >= MIN_NETWORK_FRACTION * totalMs;
        price = Math.max(Prices.MIN, Math.min(MAX_PRICE, price * (rises ? RISE : FALL)));
        overloads = Math.max(0, overloads - 1);
    }

    /** What a whole-frame run must now be worth. */
    public float price() {
        return price;
    }
}
