/** Sizes, boxes and frames. */
@NullMarked
package dev.saccade.engine.image;

import org.jspecify.annotations.NullMarked;
