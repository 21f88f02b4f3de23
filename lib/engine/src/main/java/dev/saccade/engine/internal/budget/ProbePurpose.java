package dev.saccade.engine.internal.budget;

/** Why a frame's next probe would be made. */
public enum ProbePurpose {
    /** The belief is empty, so there is no mask without this probe. */
    INITIAL,
    /** Some cell's evidence has reached the maximum age. */
    REFRESH,
    /** The frame's first probe, when neither of those holds. */
    ROUTINE,
    /** The frame has already made a probe. */
    ADDITIONAL;

    /** Whether the probe covers the whole frame, and is made whatever the budget. */
    public boolean isMandatory() {
        return this == INITIAL || this == REFRESH;
    }
}
