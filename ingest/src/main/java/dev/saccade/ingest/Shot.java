package dev.saccade.ingest;

import org.jspecify.annotations.Nullable;

/**
 * One frame from a source.
 *
 * @param image a JPEG or PNG file
 * @param frame its number, if the source has numbered it; otherwise frames are counted
 * @param frameId its ROS coordinate frame, if it has one
 * @param run for a replayed frame, the run that it was recorded in; otherwise empty
 */
public record Shot(
        String camera,
        byte[] image,
        @Nullable Long captureNs,
        @Nullable Long frame,
        @Nullable String frameId,
        String run) {
    /** A frame with a time and nothing else. */
    public static Shot at(String camera, byte[] image, long captureNs) {
        return new Shot(camera, image, captureNs, null, null, "");
    }
}
