package dev.saccade.media.video;

import dev.saccade.media.video.AccessUnit.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Notices that an H.264 stream lacks a reference frame, from the counter {@code frame_num} in its slice headers
 * (section 7.4.3 of the standard). FFmpeg's decoder puts a copy of the last frame in the gap without
 * saying so, and every picture until the next key frame is then smeared.
 */
final class FrameNumChecker {
    /** By id. */
    private final Map<Integer, H264Sps> sequenceSets = new HashMap<>();
    /** The counter of the last reference frame, or -1. */
    private int previous = -1;

    /** Notes the stream's next frame. Returns false if a reference frame is missing before it. */
    boolean advance(AccessUnit frame) {
        frame.units().stream()
                .filter(unit -> unit.kind() == Kind.SPS)
                .forEach(unit -> sequenceSets.put(unit.parameterSetId(), H264Sps.read(unit.payload())));
        // Which of several sets a slice uses matters only if they differ, and such a rare stream goes unchecked.
        List<H264Sps> distinct = sequenceSets.values().stream().distinct().toList();
        if (distinct.size() != 1 || distinct.get(0).gapsAllowed()) {
            previous = -1;
            return true;
        }
        H264Sps sps = distinct.get(0);
        BitReader header = frame.first(Kind.SLICE).orElseThrow().payload();
        // The first macroblock, the slice's type, its parameter set and perhaps its colour plane come first.
        header.unsigned();
        header.unsigned();
        header.unsigned();
        header.bits(sps.separatePlanes() ? 2 : 0);
        int counter = header.bits(sps.frameNumBits());
        int modulus = 1 << sps.frameNumBits();
        // A reset by memory management operation 5, which common encoders never use, looks like a lost IDR frame.
        boolean follows = previous < 0 || frame.isIdr() || counter == previous || counter == (previous + 1) % modulus;
        // A frame that nothing refers to has the counter that the next reference frame will have.
        previous = frame.isReference() ? counter : Math.floorMod(counter - 1, modulus);
        return follows;
    }
}
