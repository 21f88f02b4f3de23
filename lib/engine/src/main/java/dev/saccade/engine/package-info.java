/** One camera's step from frame to mask, as a library with no Kafka. Start at {@link dev.saccade.engine.Segmenter}. */
@NullMarked
package dev.saccade.engine;

import org.jspecify.annotations.NullMarked;
