/** Compares two runs of the same frames. */
@NullMarked
package dev.saccade.compare;

import org.jspecify.annotations.NullMarked;
