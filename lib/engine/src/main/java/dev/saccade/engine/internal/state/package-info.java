/** What a camera keeps from one frame to the next. */
@NullMarked
package dev.saccade.engine.internal.state;

import org.jspecify.annotations.NullMarked;
