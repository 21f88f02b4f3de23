package dev.saccade.engine.internal.hint;

import dev.saccade.engine.hint.Hint;

/** A hint, and the cells that it gives its class to in the current frame. */
public record Correction(Hint hint, Region region) {}
