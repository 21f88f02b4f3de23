/** Accuracy against time, beside simpler methods; and the Active MAP paper's experiments. */
@NullMarked
package dev.saccade.bench;

import org.jspecify.annotations.NullMarked;
