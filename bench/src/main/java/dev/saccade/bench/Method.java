package dev.saccade.bench;

/** A way to get masks for a budget: Saccade, an ablation of it, or something simpler. */
public enum Method {
    /** The whole pipeline. */
    SACCADE,
    /** Saccade with nothing carried from frame to frame. */
    NO_REUSE,
    /** Saccade without PROX-LP. */
    NO_POLISH,
    /** Saccade with the paper's literal labelling change. */
    ELC_LITERAL,
    /** Saccade with the paper's residual entropy. */
    ERE,
    /** Saccade with {@code --select random}. */
    SELECT_RANDOM,
    /** Carried and fused windows at random places, with no regions or polish to pay for. */
    RANDOM,
    /** The same with windows chosen by each cell's own uncertainty and variance alone. */
    UNCERTAINTY,
    /** The whole frame scaled down to fit, and nothing else. */
    SCALED,
    /** The same, carried and fused over time. */
    SCALED_FUSED,
    /** The whole frame as often as the budget pays for, and its mask held between. Key frames are late. */
    KEY_HELD,
    /** The same, carried along the flow and fused. */
    KEY_WARPED,
    /** The same, with each key frame computed in the time that the frames leave over, and fused when it is done. */
    KEY_BACKGROUND
}
