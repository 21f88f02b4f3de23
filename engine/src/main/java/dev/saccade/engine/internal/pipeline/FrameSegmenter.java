package dev.saccade.engine.internal.pipeline;

import java.util.function.Function;

/** Segments frames of one size, on one thread. */
interface FrameSegmenter {
    /**
     * Segments a frame. {@code output} takes the labels out of the workspace, and its time counts against the budget.
     */
    <T> FrameResult<T> segment(FrameJob job, Function<FrameLabels, T> output);
}
