package dev.saccade.engine.internal.hint;

/** How a frame follows the one before it. */
public enum Continuity {
    /** Nothing has changed. */
    STILL,
    /** The flow leads from one to the other. */
    MOTION,
    /** The same, but about a second or more has passed, in which one object may have taken another's place. */
    GAP,
    /** No flow was found: the scene has been cut, or the view has moved too far. */
    BREAK,
    /** The same, after such a time. */
    BREAK_AFTER_GAP;

    boolean isBreak() {
        return this == BREAK || this == BREAK_AFTER_GAP;
    }

    boolean isAfterGap() {
        return this == GAP || this == BREAK_AFTER_GAP;
    }
}
