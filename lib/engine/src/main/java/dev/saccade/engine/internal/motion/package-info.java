/** Optical flow between two frames, and detection of scene cuts. */
@NullMarked
package dev.saccade.engine.internal.motion;

import org.jspecify.annotations.NullMarked;
