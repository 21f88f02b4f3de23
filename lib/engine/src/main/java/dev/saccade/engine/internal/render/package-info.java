/** Draws labels and confidence from class probabilities. */
@NullMarked
package dev.saccade.engine.internal.render;

import org.jspecify.annotations.NullMarked;
