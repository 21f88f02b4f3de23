package dev.saccade.bench;

import java.util.Locale;

/** A way to get masks: Saccade, an ablation of it, or something simpler. */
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
    /** The same with windows chosen by each cell's own uncertainty and variance alone, and Saccade's stop rule. */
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
    KEY_BACKGROUND,
    /** The whole of every frame, every second one mirrored if the model allows, and carried and fused over time. */
    WHOLE_FUSED,
    /** The model on one box around what has changed in the picture, and the last mask elsewhere. */
    MOTION_GATE;

    /** Its name on the command line and in results. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether its work depends on a budget. If not, one row serves for all budgets. */
    public boolean takesBudget() {
        return this != WHOLE_FUSED && this != MOTION_GATE;
    }

    /** Whether it decides for itself how much to look, and so can run at {@code auto}. */
    boolean hasStopRule() {
        return switch (this) {
            case SACCADE, NO_REUSE, NO_POLISH, ELC_LITERAL, ERE, SELECT_RANDOM, UNCERTAINTY -> true;
            default -> false;
        };
    }

    /** Whether its masks can depend on the seed. */
    boolean isRandom() {
        return this == RANDOM || (hasStopRule() && this != UNCERTAINTY);
    }
}
