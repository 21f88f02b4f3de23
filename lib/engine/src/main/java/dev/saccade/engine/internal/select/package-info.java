/** Decides where the network looks: Active MAP scores the frame, and a search finds the best window. */
@NullMarked
package dev.saccade.engine.internal.select;

import org.jspecify.annotations.NullMarked;
