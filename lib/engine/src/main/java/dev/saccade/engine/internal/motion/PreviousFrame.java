package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;

/**
 * What a camera keeps of its previous frame, to estimate the motion of the next.
 *
 * @param lab the frame on the belief's grid, as three planes of 8-bit Lab
 * @param flow the flow that led to it, on a grid a quarter as fine: signed pairs of x and y, in half cells of the
 *     belief's grid. It is the initial guess for the next flow
 */
public record PreviousFrame(byte[][] lab, byte[] flow) {
    /** A black frame with no motion. */
    public static PreviousFrame black(Size grid) {
        return new PreviousFrame(
                new byte[3][grid.area()], new byte[2 * grid.half().half().area()]);
    }
}
