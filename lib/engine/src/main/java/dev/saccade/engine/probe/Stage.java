package dev.saccade.engine.probe;

/** The parts of a frame's time. */
public enum Stage {
    /** Decoding and scaling. */
    DECODE,
    /** Optical flow, and warping the belief along it. */
    CARRY,
    /** Superpixels and their unaries. */
    REGIONS,
    /** Active MAP's graph cuts, and choosing a probe. */
    SELECT,
    /** The network, or waiting for it. */
    MODEL,
    /** Fusing the network's output into the belief. */
    FUSE,
    /** PROX-LP. */
    POLISH,
    /** Drawing the mask at the source's size, and compressing it. */
    ENCODE
}
