package dev.saccade.ingest.source;

import dev.saccade.media.video.VideoPacket;
import org.jspecify.annotations.Nullable;

/**
 * One frame from a source.
 *
 * @param image a JPEG or PNG file, or the packet's data
 * @param number its number, if the source has numbered it; otherwise images are counted
 * @param frameId its ROS coordinate frame, if it has one
 * @param run for a replayed frame, the run that it was recorded in; otherwise empty
 * @param packet null for an image file
 * @param dueNs when a camera would have sent it, on the clock of {@code captureNs}. The two differ with B-frames
 */
public record SourceFrame(
        String camera,
        byte[] image,
        @Nullable Long captureNs,
        @Nullable Long number,
        @Nullable String frameId,
        String run,
        @Nullable VideoPacket packet,
        @Nullable Long dueNs) {
    /** An image file. */
    public SourceFrame(
            String camera,
            byte[] image,
            @Nullable Long captureNs,
            @Nullable Long number,
            @Nullable String frameId,
            String run) {
        this(camera, image, captureNs, number, frameId, run, null, captureNs);
    }

    /** An image file with a time and nothing else. */
    public static SourceFrame at(String camera, byte[] image, long captureNs) {
        return new SourceFrame(camera, image, captureNs, null, null, "");
    }

    static SourceFrame numbered(String camera, byte[] image, long captureNs, long number) {
        return new SourceFrame(camera, image, captureNs, number, null, "");
    }

    static SourceFrame ofPacket(
            String camera, VideoPacket packet, @Nullable Long captureNs, long number, @Nullable Long dueNs) {
        return new SourceFrame(camera, packet.data(), captureNs, number, null, "", packet, dueNs);
    }

    /** This frame as a video packet. */
    public SourceFrame withPacket(VideoPacket video) {
        return new SourceFrame(camera, video.data(), captureNs, number, frameId, run, video, dueNs);
    }

    /** Whether it is to get a mask, and is not there only because other frames refer to it. */
    public boolean isSelected() {
        return packet == null || !packet.decodeOnly();
    }
}
