/** A frame's budget, and the stages on which its time is spent. */
@NullMarked
package dev.saccade.engine.probe;

import org.jspecify.annotations.NullMarked;
