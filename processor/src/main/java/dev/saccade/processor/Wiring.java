package dev.saccade.processor;

import dev.saccade.engine.Segmenter;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a topology's processors share.
 *
 * @param segmenter the calling thread's
 * @param clock wall time; Streams' own can be most of a second stale
 * @param listener told of every record as it is handled, which is before its transaction commits
 */
record Wiring(
        Topics topics,
        ModelInfo model,
        ProcessorSettings settings,
        Supplier<Segmenter> segmenter,
        NewestFrames newest,
        InstantSource clock,
        Consumer<Timings> listener) {}
