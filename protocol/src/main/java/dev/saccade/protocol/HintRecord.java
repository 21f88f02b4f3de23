package dev.saccade.protocol;

import org.jspecify.annotations.Nullable;

/**
 * A person's class for a point of a frame, or the undoing of one. It goes to the partition of its frame.
 *
 * @param frame the one that was looked at; null for the present
 * @param x from 0 to 1, as is {@code y}
 * @param label a class id
 * @param undo if true, only the id matters
 */
public record HintRecord(
        @Nullable String id,
        @Nullable Long frame,
        @Nullable Float x,
        @Nullable Float y,
        @Nullable Integer label,
        boolean undo) {}
