/** Compares two runs of the same frames. */
@NullMarked
package dev.saccade.cli.compare;

import org.jspecify.annotations.NullMarked;
