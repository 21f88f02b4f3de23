package dev.saccade.inference.active;

import java.util.function.IntConsumer;

/** A source of unaries that costs something to ask: a network, a classifier or a person. */
public interface Probes {
    /** Whether the budget allows another probe. */
    boolean canAfford();

    /**
     * Starts the affordable probe that the scores value most.
     *
     * @param scores each region's expected reward; negative infinity where it must not be the reason for a probe
     * @param covered to be told every region that the probe will answer for
     */
    void submit(float[] scores, IntConsumer covered);

    /** Writes into the unaries whatever answers have arrived, whether to the last probe or to older ones. */
    void poll(Unaries unaries);
}
