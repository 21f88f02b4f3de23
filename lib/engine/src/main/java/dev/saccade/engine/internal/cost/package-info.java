/** Predicts how long each step of a frame will take, from how long it took lately. */
@NullMarked
package dev.saccade.engine.internal.cost;

import org.jspecify.annotations.NullMarked;
