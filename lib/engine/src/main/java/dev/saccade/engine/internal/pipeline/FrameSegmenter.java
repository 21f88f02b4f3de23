package dev.saccade.engine.internal.pipeline;

import java.util.Optional;
import java.util.function.Function;

/** Segments frames of one size, on one thread. */
interface FrameSegmenter {
    /**
     * See {@link EngineCore#segment}.
     */
    <T> FrameResult<T> segment(
            FrameInput input, MaskEditor editor, Function<FrameLabels, T> output, Optional<T> lastOutput);
}
