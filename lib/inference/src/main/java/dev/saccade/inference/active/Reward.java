package dev.saccade.inference.active;

/** How regions are ranked for probing. */
public enum Reward {
    /**
     * Expected labelling change, estimated from how often each region's label in the samples differs from the MAP,
     * and credited to the regions near it in colour and place.
     */
    ELC,
    /** Expected labelling change as the paper defines it, counted over the whole graph. */
    ELC_LITERAL,
    /** The paper's expected residual entropy. */
    ERE,
    /** No ranking. */
    RANDOM
}
