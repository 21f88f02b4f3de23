package dev.saccade.media.video;

import dev.saccade.media.video.AccessUnit.Kind;
import java.util.Set;

/**
 * Notices that an H.264 stream lacks a reference frame, from the counter {@code frame_num} in its slice headers
 * (sections 7.3.2.1.1 and 7.4.3 of the standard). FFmpeg's decoder puts a copy of the last frame in the gap without
 * saying so, and every picture until the next key frame is then smeared.
 */
final class FrameNumChecker {
    /** The profiles whose sequence parameter set has fields for chroma format, bit depth and scaling lists. */
    private static final Set<Integer> HIGH_PROFILES =
            Set.of(44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244);

    private static final int MAX_COUNTER_BITS = 16;
    private static final int MAX_CYCLE = 255;

    private int counterBits;
    private boolean separatePlanes;
    private boolean gapsAllowed;
    /** The counter of the last reference frame, or -1. */
    private int previous = -1;

    /** Takes the stream's next frame, and says whether a reference frame is missing before it. */
    boolean followsGap(AccessUnit frame) {
        frame.first(Kind.SPS).ifPresent(sps -> readSps(sps.payload()));
        if (counterBits == 0 || gapsAllowed) {
            return false;
        }
        BitReader header = frame.first(Kind.SLICE).orElseThrow().payload();
        // The first macroblock, the slice's type, its parameter set and perhaps its colour plane come first.
        header.unsigned();
        header.unsigned();
        header.unsigned();
        header.bits(separatePlanes ? 2 : 0);
        int counter = header.bits(counterBits);
        // A reference frame can reset the counter with a command deep in its header, and the next one then has 1.
        boolean gap = previous >= 0
                && !frame.isIdr()
                && counter != 1
                && counter != previous
                && counter != (previous + 1) % (1 << counterBits);
        // A frame that nothing refers to has the counter that the next reference frame will have.
        previous = frame.isReference() ? counter : Math.floorMod(counter - 1, 1 << counterBits);
        return gap;
    }

    private void readSps(BitReader sps) {
        int profile = sps.bits(8);
        // Constraint flags and level, then the set's id.
        sps.bits(16);
        sps.unsigned();
        separatePlanes = false;
        if (HIGH_PROFILES.contains(profile)) {
            boolean fullChroma = sps.unsigned() == 3;
            separatePlanes = fullChroma && sps.flag();
            // The two bit depths, and the flag for lossless coding.
            sps.unsigned();
            sps.unsigned();
            sps.flag();
            skipScalingLists(sps, !sps.flag() ? 0 : fullChroma ? 12 : 8);
        }
        counterBits = Math.min(MAX_COUNTER_BITS - 4, sps.unsigned()) + 4;
        skipPictureOrder(sps);
        // The number of reference frames.
        sps.unsigned();
        gapsAllowed = sps.flag();
    }

    private static void skipScalingLists(BitReader sps, int lists) {
        for (int list = 0; list < lists; list++) {
            int entries = !sps.flag() ? 0 : list < 6 ? 16 : 64;
            for (int entry = 0, scale = 8; entry < entries && scale != 0; entry++) {
                scale = (scale + sps.signed()) & 255;
            }
        }
    }

    private static void skipPictureOrder(BitReader sps) {
        int type = sps.unsigned();
        if (type == 0) {
            sps.unsigned();
        } else if (type == 1) {
            sps.flag();
            sps.signed();
            sps.signed();
            for (int offsets = Math.min(MAX_CYCLE, sps.unsigned()); offsets > 0; offsets--) {
                sps.signed();
            }
        }
    }
}
