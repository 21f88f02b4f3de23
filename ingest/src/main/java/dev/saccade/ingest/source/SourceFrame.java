package dev.saccade.ingest.source;

import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.FrameHeaders;
import java.util.ArrayList;
import java.util.List;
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
 * @param origin for a replayed frame, the record that it is a copy of
 * @param others further headers, which its outputs repeat
 */
public record SourceFrame(
        String camera,
        byte[] image,
        @Nullable Long captureNs,
        @Nullable Long number,
        @Nullable String frameId,
        String run,
        @Nullable VideoPacket packet,
        @Nullable Long dueNs,
        FrameHeaders.@Nullable Origin origin,
        List<FrameHeaders.Other> others) {
    /** An image file. */
    public SourceFrame(
            String camera,
            byte[] image,
            @Nullable Long captureNs,
            @Nullable Long number,
            @Nullable String frameId,
            String run) {
        this(camera, image, captureNs, number, frameId, run, null, captureNs, null, List.of());
    }

    /** An image file with a time and nothing else. */
    public static SourceFrame at(String camera, byte[] image, long captureNs) {
        return new SourceFrame(camera, image, captureNs, null, null, "");
    }

    public static SourceFrame numbered(String camera, byte[] image, long captureNs, long number) {
        return new SourceFrame(camera, image, captureNs, number, null, "");
    }

    public static SourceFrame ofPacket(
            String camera, VideoPacket packet, @Nullable Long captureNs, long number, @Nullable Long dueNs) {
        return new SourceFrame(camera, packet.data(), captureNs, number, null, "", packet, dueNs, null, List.of());
    }

    /** This frame as a video packet. */
    public SourceFrame withPacket(VideoPacket video) {
        return new SourceFrame(camera, video.data(), captureNs, number, frameId, run, video, dueNs, origin, others);
    }

    /** This frame with one more header, which its outputs will repeat. */
    public SourceFrame withHeader(String name, Object text) {
        List<FrameHeaders.Other> more = new ArrayList<>(others);
        more.add(FrameHeaders.Other.of(name, text));
        return new SourceFrame(camera, image, captureNs, number, frameId, run, packet, dueNs, origin, more);
    }

    /** This image file, saying so if it was made from video with a loss. */
    public SourceFrame markedDamaged(boolean damaged) {
        return damaged ? withHeader(FrameHeaders.DAMAGED, true) : this;
    }

    /** Whether it is to get a mask, and is not there only because other frames refer to it. */
    public boolean isSelected() {
        return packet == null || !packet.decodeOnly();
    }
}
