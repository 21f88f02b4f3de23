package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;

/**
 * What a camera keeps of its last frame, to find the next one's motion.
 *
 * @param lab the frame on the belief's grid, as three planes of 8-bit Lab
 * @param pace its flow on a grid a quarter as fine: pairs of x and y, signed, in half cells of the belief's grid
 */
public record Afterimage(byte[][] lab, byte[] pace) {
    /** A black frame that stood still. */
    public static Afterimage blank(Size grid) {
        return new Afterimage(
                new byte[3][grid.area()], new byte[2 * grid.half().half().area()]);
    }
}
