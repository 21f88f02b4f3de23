package dev.saccade.media.video;

import java.util.Optional;

/**
 * The fields of an H.264 picture parameter set that shape a slice header (section 7.3.2.2 of the standard).
 *
 * @param bottomFieldOrder whether a frame's slices give the bottom field's picture order count too
 * @param references0 the default length of the first list of reference pictures
 * @param references1 that of the second list, which only B-slices have
 * @param weightedP whether P-slices have a table of prediction weights
 * @param weightedB whether B-slices have one
 * @param redundantCount whether slices have {@code redundant_pic_cnt}
 */
record H264Pps(
        int spsId,
        boolean bottomFieldOrder,
        int references0,
        int references1,
        boolean weightedP,
        boolean weightedB,
        boolean redundantCount) {
    /** Empty for a set with slice groups, which FFmpeg cannot decode. */
    static Optional<H264Pps> read(BitReader pps) {
        // The set's own id.
        pps.unsigned();
        int spsId = pps.unsigned();
        // The kind of entropy coding.
        pps.flag();
        boolean bottomFieldOrder = pps.flag();
        if (pps.unsigned() > 0) {
            return Optional.empty();
        }
        int references0 = pps.unsigned() + 1;
        int references1 = pps.unsigned() + 1;
        boolean weightedP = pps.flag();
        boolean weightedB = pps.bits(2) == 1;
        // Three quantiser settings, and the flags for deblocking and constrained intra prediction.
        pps.signed();
        pps.signed();
        pps.signed();
        pps.bits(2);
        return Optional.of(
                new H264Pps(spsId, bottomFieldOrder, references0, references1, weightedP, weightedB, pps.flag()));
    }
}
