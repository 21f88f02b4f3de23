/** Runs probes through a network, on the frame's thread or in the background, and reads the scores. */
@NullMarked
package dev.saccade.engine.internal.network;

import org.jspecify.annotations.NullMarked;
