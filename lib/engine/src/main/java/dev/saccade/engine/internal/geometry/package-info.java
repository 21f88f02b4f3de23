/** Where things lie: the grid of cells over a camera's pixels, and the probes that look at them. */
@NullMarked
package dev.saccade.engine.internal.geometry;

import org.jspecify.annotations.NullMarked;
