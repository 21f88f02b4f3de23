package dev.saccade.engine.internal.hint;

/** How a frame follows the one before it. */
public enum Continuity {
    /** Nothing has changed. */
    STILL,
    /** The flow leads from one to the other. */
    MOTION,
    /** The same, but seconds have passed, in which one object may have taken another's place. */
    GAP,
    /** No flow was found: the scene has been cut, or has changed too much during a gap. */
    BREAK
}
