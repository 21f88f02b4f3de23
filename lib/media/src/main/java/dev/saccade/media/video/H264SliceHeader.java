package dev.saccade.media.video;

import dev.saccade.media.video.AccessUnit.Kind;
import java.util.Map;
import java.util.Optional;

/**
 * What an H.264 slice header says about the counting of reference frames (section 7.3.3 of the standard).
 *
 * @param resetsFrameNum whether it has memory management operation 5, after which its {@code frame_num} counts as 0
 */
record H264SliceHeader(H264Sps sps, int frameNum, boolean resetsFrameNum) {
    /** No list of reference pictures is longer. */
    private static final int MAX_REFERENCES = 32;
    /** By memory management operation, how many numbers follow it. */
    private static final int[] OPERANDS = {0, 1, 1, 2, 1, 0, 1};

    private static final int RESET_OPERATION = 5;

    /** Reads a frame's first slice. Empty if the parameter sets that it names are not among these, which are by id. */
    static Optional<H264SliceHeader> read(
            AccessUnit frame, Map<Integer, H264Sps> sequenceSets, Map<Integer, H264Pps> pictureSets) {
        BitReader header = frame.first(Kind.SLICE).orElseThrow().payload();
        // The first macroblock.
        header.unsigned();
        int lists = referenceLists(header.unsigned());
        H264Pps pps = pictureSets.get(header.unsigned());
        H264Sps sps = pps == null ? null : sequenceSets.get(pps.spsId());
        if (pps == null || sps == null) {
            return Optional.empty();
        }
        header.bits(sps.separatePlanes() ? 2 : 0);
        int frameNum = header.bits(sps.frameNumBits());
        if (frame.isIdr() || !frame.isReference()) {
            return Optional.of(new H264SliceHeader(sps, frameNum, false));
        }
        skipPictureOrder(header, sps, pps);
        if (pps.redundantCount()) {
            header.unsigned();
        }
        skipReferenceLists(header, sps, pps, lists);
        return Optional.of(new H264SliceHeader(sps, frameNum, hasReset(header)));
    }

    /** Slice types are P, B, I, SP and SI, and then the same five again. */
    private static int referenceLists(int sliceType) {
        return switch (sliceType % 5) {
            case 0, 3 -> 1;
            case 1 -> 2;
            default -> 0;
        };
    }

    private static void skipPictureOrder(BitReader header, H264Sps sps, H264Pps pps) {
        boolean field = !sps.framesOnly() && header.flag();
        header.bits(field ? 1 : 0);
        H264Sps.PictureOrder order = sps.pictureOrder();
        header.bits(order.lowBits());
        if (order.deltas()) {
            header.signed();
        }
        if ((order.lowBits() > 0 || order.deltas()) && pps.bottomFieldOrder() && !field) {
            header.signed();
        }
    }

    private static void skipReferenceLists(BitReader header, H264Sps sps, H264Pps pps, int lists) {
        // A B-slice's kind of direct prediction.
        header.bits(lists == 2 ? 1 : 0);
        int[] lengths = {pps.references0(), pps.references1()};
        if (lists > 0 && header.flag()) {
            for (int list = 0; list < lists; list++) {
                lengths[list] = header.unsigned() + 1;
            }
        }
        for (int list = 0; list < lists; list++) {
            // Each change to the list is a kind and a number, and kind 3 ends them.
            boolean modified = header.flag();
            for (int i = 0; modified && i <= MAX_REFERENCES && header.unsigned() != 3; i++) {
                header.unsigned();
            }
        }
        if ((lists == 1 && pps.weightedP()) || (lists == 2 && pps.weightedB())) {
            skipNumbers(header, sps.chromaWeights() ? 2 : 1);
            for (int list = 0; list < lists; list++) {
                for (int i = Math.min(MAX_REFERENCES, lengths[list]); i > 0; i--) {
                    skipNumbers(header, header.flag() ? 2 : 0);
                    skipNumbers(header, sps.chromaWeights() && header.flag() ? 4 : 0);
                }
            }
        }
    }

    private static boolean hasReset(BitReader header) {
        // Past the end of the data every number reads as 0, which ends the operations.
        int operation = header.flag() ? header.unsigned() : 0;
        while (operation > 0 && operation < OPERANDS.length && operation != RESET_OPERATION) {
            skipNumbers(header, OPERANDS[operation]);
            operation = header.unsigned();
        }
        return operation == RESET_OPERATION;
    }

    /** Signed and unsigned codes have the same lengths. */
    private static void skipNumbers(BitReader header, int count) {
        for (int i = 0; i < count; i++) {
            header.unsigned();
        }
    }
}
