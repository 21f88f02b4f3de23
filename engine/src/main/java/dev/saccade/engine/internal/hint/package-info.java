/** People's corrections: finding the object that was clicked, and following it from frame to frame. */
@NullMarked
package dev.saccade.engine.internal.hint;

import org.jspecify.annotations.NullMarked;
