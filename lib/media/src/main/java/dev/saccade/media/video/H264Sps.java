package dev.saccade.media.video;

import java.util.Set;

/**
 * The few fields of an H.264 sequence parameter set that FFmpeg does not expose (section 7.3.2.1.1 of the standard).
 *
 * @param frameNumBits the length of {@code frame_num} in a slice header
 * @param separatePlanes whether a slice header names a colour plane
 * @param chromaWeights whether a table of prediction weights has entries for chroma
 * @param pictureOrder how a slice header gives the picture order count
 * @param gapsAllowed whether {@code frame_num} may skip values
 * @param framesOnly whether no picture is coded as fields
 */
record H264Sps(
        int frameNumBits,
        boolean separatePlanes,
        boolean chromaWeights,
        PictureOrder pictureOrder,
        boolean gapsAllowed,
        boolean framesOnly) {
    /** The profiles whose sequence parameter set has fields for chroma format, bit depth and scaling lists. */
    private static final Set<Integer> HIGH_PROFILES =
            Set.of(44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244);

    private static final int MAX_COUNTER_BITS = 16;
    private static final int MAX_CYCLE = 255;

    /**
     * The fields of a slice header that give its picture order count. With neither, it follows from {@code frame_num}.
     *
     * @param lowBits the length of {@code pic_order_cnt_lsb}, or 0
     * @param deltas whether there is a {@code delta_pic_order_cnt}
     */
    record PictureOrder(int lowBits, boolean deltas) {}

    static H264Sps read(BitReader sps) {
        int profile = sps.bits(8);
        // Constraint flags and level, then the set's id.
        sps.bits(16);
        sps.unsigned();
        boolean separatePlanes = false;
        int chromaFormat = 1;
        if (HIGH_PROFILES.contains(profile)) {
            chromaFormat = sps.unsigned();
            boolean fullChroma = chromaFormat == 3;
            separatePlanes = fullChroma && sps.flag();
            // The two bit depths, and the flag for lossless coding.
            sps.unsigned();
            sps.unsigned();
            sps.flag();
            skipScalingLists(sps, !sps.flag() ? 0 : fullChroma ? 12 : 8);
        }
        int frameNumBits = counterBits(sps);
        PictureOrder pictureOrder = readPictureOrder(sps);
        // The number of reference frames.
        sps.unsigned();
        boolean gapsAllowed = sps.flag();
        // The width and the height.
        sps.unsigned();
        sps.unsigned();
        return new H264Sps(
                frameNumBits,
                separatePlanes,
                chromaFormat != 0 && !separatePlanes,
                pictureOrder,
                gapsAllowed,
                sps.flag());
    }

    private static int counterBits(BitReader sps) {
        return Math.min(MAX_COUNTER_BITS - 4, sps.unsigned()) + 4;
    }

    private static void skipScalingLists(BitReader sps, int lists) {
        for (int list = 0; list < lists; list++) {
            int entries = !sps.flag() ? 0 : list < 6 ? 16 : 64;
            for (int entry = 0, scale = 8; entry < entries && scale != 0; entry++) {
                scale = (scale + sps.signed()) & 255;
            }
        }
    }

    private static PictureOrder readPictureOrder(BitReader sps) {
        int type = sps.unsigned();
        if (type != 1) {
            return new PictureOrder(type == 0 ? counterBits(sps) : 0, false);
        }
        boolean deltas = !sps.flag();
        sps.signed();
        sps.signed();
        for (int offsets = Math.min(MAX_CYCLE, sps.unsigned()); offsets > 0; offsets--) {
            sps.signed();
        }
        return new PictureOrder(0, deltas);
    }
}
