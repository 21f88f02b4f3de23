package dev.saccade.sink.viewer;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Trace;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A frame with all that the page says about it. They travel together, so that no figure can be shown beside another
 * frame's picture. A part is null if it was never kept, or has been deleted.
 *
 * @param sequence tells it from every other snapshot of a live viewer
 * @param epoch that of the {@linkplain PageData.Status run} that it belongs to
 * @param position its place on its camera's timeline, which counts masks
 * @param run the frame's {@code run} header
 * @param tinted whether the image already has the mask's colours
 * @param outlines by zone name, x and y of each corner
 * @param corrections of a stored run, as they stood at this frame. A live camera's are in its {@link PageData.Detail}
 */
record Snapshot(
        long sequence,
        String epoch,
        long position,
        long frame,
        String run,
        Time time,
        byte @Nullable [] image,
        boolean tinted,
        byte @Nullable [] mask,
        @Nullable Trace trace,
        @Nullable ClassList classes,
        @Nullable Timings timings,
        @Nullable Stats stats,
        Map<String, double[]> outlines,
        @Nullable List<CorrectionList.Correction> corrections) {
    /**
     * What is known of a frame's time.
     *
     * @param captureNs since 1970 for a camera, and since the start for a file
     * @param publishedMs when it was put on the frames topic, since 1970
     * @param segmentMs when the live camera's segment that holds it began, since 1970
     * @param periodMs the time until the next frame
     */
    record Time(
            @Nullable Long captureNs,
            @Nullable Long publishedMs,
            @Nullable Long segmentMs,
            @Nullable Double periodMs) {}
}
