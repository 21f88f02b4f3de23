package dev.saccade.media.video;

import dev.saccade.media.video.AccessUnit.Kind;
import org.jspecify.annotations.Nullable;

/**
 * Notices that an H.264 stream lacks a reference frame, from the counter {@code frame_num} in its slice headers
 * (section 7.4.3 of the standard). FFmpeg's decoder puts a copy of the last frame in the gap without
 * saying so, and every picture until the next key frame is then smeared.
 */
final class FrameNumChecker {
    private @Nullable H264Sps sps;
    /** The counter of the last reference frame, or -1. */
    private int previous = -1;

    /** Takes the stream's next frame, and says whether a reference frame is missing before it. */
    boolean followsGap(AccessUnit frame) {
        frame.first(Kind.SPS).ifPresent(unit -> sps = H264Sps.read(unit.payload()));
        if (sps == null || sps.gapsAllowed()) {
            return false;
        }
        int counterBits = sps.frameNumBits();
        BitReader header = frame.first(Kind.SLICE).orElseThrow().payload();
        // The first macroblock, the slice's type, its parameter set and perhaps its colour plane come first.
        header.unsigned();
        header.unsigned();
        header.unsigned();
        header.bits(sps.separatePlanes() ? 2 : 0);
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
}
