/** Decides what a frame may still do: one pure policy for each kind of budget. */
@NullMarked
package dev.saccade.engine.internal.budget;

import org.jspecify.annotations.NullMarked;
