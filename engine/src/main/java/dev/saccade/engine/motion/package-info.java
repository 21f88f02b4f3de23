/** Optical flow between two frames. */
@NullMarked
package dev.saccade.engine.motion;

import org.jspecify.annotations.NullMarked;
