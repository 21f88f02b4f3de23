package dev.saccade.media.video;

import java.util.List;
import java.util.Random;

/** Random but valid H.264 parameter sets, and slice headers that go with them, after section 7.3 of the standard. */
final class RandomH264Headers {
    final int spsId;
    final int ppsId;
    final H264Sps sps;
    final H264Pps pps;
    final NalBuilder spsUnit = NalBuilder.h264(7, true);
    final NalBuilder ppsUnit = NalBuilder.h264(8, true);
    private final Random random;

    RandomH264Headers(Random random) {
        this.random = random;
        spsId = random.nextInt(32);
        ppsId = random.nextInt(256);
        sps = writeSps();
        pps = writePps();
    }

    private H264Sps writeSps() {
        int profile = List.of(66, 77, 100, 122, 244).get(random.nextInt(5));
        spsUnit.bits(8, profile).bits(16, random.nextInt(64)).unsigned(spsId);
        int chroma = profile < 100 ? 1 : random.nextInt(4);
        boolean planes = false;
        if (profile >= 100) {
            spsUnit.unsigned(chroma);
            planes = chroma == 3 && coin(spsUnit);
            spsUnit.unsigned(random.nextInt(7)).unsigned(random.nextInt(7)).bits(1, 0);
            for (int list = 0, lists = !coin(spsUnit) ? 0 : chroma == 3 ? 12 : 8; list < lists; list++) {
                writeScalingList(!coin(spsUnit) ? 0 : list < 6 ? 16 : 64);
            }
        }
        int frameNumBits = random.nextInt(4, 17);
        int orderType = random.nextInt(3);
        int lowBits = orderType == 0 ? random.nextInt(4, 17) : 0;
        spsUnit.unsigned(frameNumBits - 4).unsigned(orderType);
        boolean deltas = orderType == 1 && !coin(spsUnit);
        if (orderType == 0) {
            spsUnit.unsigned(lowBits - 4);
        } else if (orderType == 1) {
            int cycle = random.nextInt(20);
            numbers(numbers(spsUnit, 2).unsigned(cycle), cycle);
        }
        numbers(numbers(spsUnit, 1).bits(1, 0), 2);
        return new H264Sps(
                frameNumBits,
                planes,
                chroma != 0 && !planes,
                new H264Sps.PictureOrder(lowBits, deltas),
                false,
                coin(spsUnit));
    }

    /** A scale of 0 ends the list early. */
    private void writeScalingList(int entries) {
        for (int entry = 0, scale = 8; entry < entries && scale != 0; entry++) {
            int next = random.nextInt(20) == 0 ? 0 : random.nextInt(1, 256);
            spsUnit.signed((byte) (next - scale));
            scale = next;
        }
    }

    private H264Pps writePps() {
        coin(ppsUnit.unsigned(ppsId).unsigned(spsId));
        boolean bottomField = coin(ppsUnit);
        int references0 = random.nextInt(1, 33);
        int references1 = random.nextInt(1, 33);
        boolean weightedP = coin(ppsUnit.unsigned(0).unsigned(references0 - 1).unsigned(references1 - 1));
        int weightedB = random.nextInt(3);
        numbers(ppsUnit.bits(2, weightedB), 3).bits(2, random.nextInt(4));
        return new H264Pps(spsId, bottomField, references0, references1, weightedP, weightedB == 1, coin(ppsUnit));
    }

    /** A frame that is not an IDR frame, with the parameter sets. Only a reference frame can {@code reset}. */
    AccessUnit frame(int frameNum, boolean reference, boolean reset) {
        int type = random.nextInt(10);
        NalBuilder slice =
                NalBuilder.h264(1, reference).unsigned(0).unsigned(type).unsigned(ppsId);
        slice.bits(sps.separatePlanes() ? 2 : 0, 1).bits(sps.frameNumBits(), frameNum);
        boolean field = !sps.framesOnly() && coin(slice);
        H264Sps.PictureOrder order = sps.pictureOrder();
        slice.bits(field ? 1 : 0, 1).bits(order.lowBits(), random.nextInt(4));
        int bottom = pps.bottomFieldOrder() && !field ? 1 : 0;
        numbers(slice, order.deltas() ? 1 + bottom : order.lowBits() > 0 ? bottom : 0);
        numbers(slice, pps.redundantCount() ? 1 : 0);
        if (type % 5 != 2 && type % 5 != 4) {
            writePrediction(slice, type % 5 == 1);
        }
        if (reference && slice.flag(reset || random.nextBoolean())) {
            for (int i = random.nextInt(5); i > 0; i--) {
                int operation = List.of(1, 2, 3, 4, 6).get(random.nextInt(5));
                numbers(slice.unsigned(operation), operation == 3 ? 2 : 1);
            }
            (reset ? slice.unsigned(5) : slice).unsigned(0);
        }
        return AccessUnit.of(VideoCodec.H264, NalBuilder.stream(spsUnit, ppsUnit, numbers(slice, 20)));
    }

    private void writePrediction(NalBuilder slice, boolean b) {
        int[] lengths = b ? new int[] {pps.references0(), pps.references1()} : new int[] {pps.references0()};
        slice.bits(b ? 1 : 0, random.nextInt(2));
        if (coin(slice)) {
            for (int list = 0; list < lengths.length; list++) {
                lengths[list] = random.nextInt(1, 33);
                slice.unsigned(lengths[list] - 1);
            }
        }
        for (int length : lengths) {
            if (coin(slice)) {
                for (int i = random.nextInt(length + 1); i > 0; i--) {
                    numbers(slice.unsigned(random.nextInt(3)), 1);
                }
                slice.unsigned(3);
            }
        }
        if (b ? pps.weightedB() : pps.weightedP()) {
            numbers(slice, sps.chromaWeights() ? 2 : 1);
            for (int i = lengths[0] + (b ? lengths[1] : 0); i > 0; i--) {
                numbers(slice, coin(slice) ? 2 : 0);
                numbers(slice, sps.chromaWeights() && coin(slice) ? 4 : 0);
            }
        }
    }

    private boolean coin(NalBuilder unit) {
        return unit.flag(random.nextBoolean());
    }

    /** Small numbers are the likeliest to be taken for something else, and large ones have runs of zero bytes. */
    private NalBuilder numbers(NalBuilder unit, int count) {
        for (int i = 0; i < count; i++) {
            unit.unsigned(random.nextInt(1 << (random.nextBoolean() ? 3 : 24)));
        }
        return unit;
    }
}
