package dev.saccade.ingest.source;

import org.jspecify.annotations.Nullable;

/**
 * One frame from a source.
 *
 * @param image a JPEG or PNG file
 * @param number its number, if the source has numbered it; otherwise frames are counted
 * @param frameId its ROS coordinate frame, if it has one
 * @param run for a replayed frame, the run that it was recorded in; otherwise empty
 */
public record SourceFrame(
        String camera,
        byte[] image,
        @Nullable Long captureNs,
        @Nullable Long number,
        @Nullable String frameId,
        String run) {
    /** A frame with a time and nothing else. */
    public static SourceFrame at(String camera, byte[] image, long captureNs) {
        return new SourceFrame(camera, image, captureNs, null, null, "");
    }
}
