/** The class probabilities that a camera carries from frame to frame, and the Kalman filter that updates them. */
@NullMarked
package dev.saccade.engine.internal.belief;

import org.jspecify.annotations.NullMarked;
