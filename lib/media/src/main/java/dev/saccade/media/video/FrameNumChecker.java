package dev.saccade.media.video;

import dev.saccade.media.video.AccessUnit.Kind;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the reference frames that an H.264 stream lacks, from the counter {@code frame_num} in its slice headers
 * (section 7.4.3 of the standard). FFmpeg's decoder fills such a gap with copies of the last frame, and does not say so.
 */
public final class FrameNumChecker {
    /** By id. */
    private final Map<Integer, H264Sps> sequenceSets = new HashMap<>();
    /** By id. */
    private final Map<Integer, H264Pps> pictureSets = new HashMap<>();
    /** The counter of the last reference frame, or -1. */
    private int previous = -1;

    /** Starts before a stream's first frame. */
    public FrameNumChecker() {}

    /** Notes the stream's next frame, which must have a picture. Returns how many are missing just before it. */
    public int advance(AccessUnit frame) {
        for (AccessUnit.Unit unit : frame.units()) {
            if (unit.kind() == Kind.SPS) {
                sequenceSets.put(unit.parameterSetId(), H264Sps.read(unit.payload()));
            } else if (unit.kind() == Kind.PPS) {
                pictureSets.compute(
                        unit.parameterSetId(),
                        (id, old) -> H264Pps.read(unit.payload()).orElse(null));
            }
        }
        H264SliceHeader slice =
                H264SliceHeader.read(frame, sequenceSets, pictureSets).orElse(null);
        if (slice == null || slice.sps().gapsAllowed()) {
            previous = -1;
            return 0;
        }
        int counter = slice.frameNum();
        int modulus = 1 << slice.sps().frameNumBits();
        int missing = previous < 0 || frame.isIdr() || counter == previous
                ? 0
                : Math.floorMod(counter - previous - 1, modulus);
        // A frame that nothing refers to has the counter that the next reference frame will have.
        previous = slice.resetsFrameNum() ? 0 : frame.isReference() ? counter : Math.floorMod(counter - 1, modulus);
        return missing;
    }
}
