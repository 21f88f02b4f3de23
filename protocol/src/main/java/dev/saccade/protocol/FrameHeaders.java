package dev.saccade.protocol;

import org.jspecify.annotations.Nullable;

/**
 * A frame's headers, all optional, all UTF-8 text on the topic.
 *
 * @param frame its number
 * @param run new at each start of a source; empty if there is none
 * @param captureNs when it was taken: since 1970 for a camera, since the start for a file
 * @param live whether a newer frame may take its place; null if it does not say
 * @param frameId the ROS coordinate frame
 * @param end whether it is its source's last
 * @param paced whether it is live only because a recording is being played at its own speed
 */
public record FrameHeaders(
        @Nullable Long frame,
        String run,
        @Nullable Long captureNs,
        @Nullable Boolean live,
        @Nullable String frameId,
        boolean end,
        boolean paced) {
    /** What a frame without headers has. */
    public static final FrameHeaders NONE = new FrameHeaders(null, "", null, null, null, false);
    /** On an output: the partition of its frame. */
    public static final String SOURCE_PARTITION = "source-partition";
    /** On an output: the offset of its frame. */
    public static final String SOURCE_OFFSET = "source-offset";
    /** On an output: the model's id. */
    public static final String MODEL = "model";
    /** On the outputs of a camera that sends 16-bit frames: how many of the bits they were taken to use. */
    public static final String BIT_DEPTH = "bit-depth";

    /** On the outputs of a video packet: the offset of the key frame from which its picture can be decoded. */
    public static final String KEY_OFFSET = "key-offset";
    /**
     * On the outputs of a video packet: the offset of the camera's last packet that the decoder had been given. If the
     * picture has not come out after that one, the decoder must be drained.
     */
    public static final String DECODED_OFFSET = "decoded-offset";
    /**
     * On an output: the lowest offset in its partition that the processor has read and that has no timings record yet,
     * apart from its own. Absent if there is none; only video with B-frames makes results wait.
     */
    public static final String PENDING_OFFSET = "pending-offset";

    /** The headers of a frame that is not {@link #paced}. */
    public FrameHeaders(
            @Nullable Long frame,
            String run,
            @Nullable Long captureNs,
            @Nullable Boolean live,
            @Nullable String frameId,
            boolean end) {
        this(frame, run, captureNs, live, frameId, end, false);
    }

    /** The number that follows a frame's. After the largest, numbering starts again from 0. */
    public static long successor(long frame) {
        return (frame + 1) & Long.MAX_VALUE;
    }

    /** These headers, on a frame that is or is not its source's last. */
    public FrameHeaders withEnd(boolean last) {
        return new FrameHeaders(frame, run, captureNs, live, frameId, last, paced);
    }

    /** These headers with a frame number. */
    public FrameHeaders numbered(long number) {
        return new FrameHeaders(number, run, captureNs, live, frameId, end, paced);
    }

    /** These headers, saying that the frame is live. */
    public FrameHeaders markedLive() {
        return new FrameHeaders(frame, run, captureNs, true, frameId, end, paced);
    }

    /** Whether the frame comes from a source that may never end. */
    public boolean fromLiveCamera() {
        return Boolean.TRUE.equals(live) && !paced;
    }
}
