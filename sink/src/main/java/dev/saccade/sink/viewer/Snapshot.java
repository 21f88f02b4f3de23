package dev.saccade.sink.viewer;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.HintResult;
import dev.saccade.protocol.Trace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A frame with its own mask, as the page gets it.
 *
 * @param sequence tells it from every other snapshot of a live viewer
 * @param position its place on its camera's timeline, which counts masks
 * @param run the frame's {@code run} header
 * @param image null if the frame is gone, or no overlay was kept
 * @param tinted whether the image already has the mask's colours
 * @param periodMs the time until the next frame, if that is known
 */
record Snapshot(
        long sequence,
        long position,
        long frame,
        String run,
        byte @Nullable [] image,
        boolean tinted,
        byte[] mask,
        @Nullable Trace trace,
        @Nullable ClassList classes,
        List<HintResult> hints,
        @Nullable Double periodMs) {}
