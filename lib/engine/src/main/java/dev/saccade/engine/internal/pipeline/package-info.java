/**
 * The engine's core, from pixels to labels. {@link dev.saccade.engine.internal.pipeline.Pipeline} is the place to
 * start.
 */
@NullMarked
package dev.saccade.engine.internal.pipeline;

import org.jspecify.annotations.NullMarked;
