/** The polish step, which aligns class boundaries with the image's edges. */
@NullMarked
package dev.saccade.engine.internal.refine;

import org.jspecify.annotations.NullMarked;
