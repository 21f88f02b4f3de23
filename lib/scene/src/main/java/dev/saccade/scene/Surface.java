package dev.saccade.scene;

/** The colour of a flat, upright thing. */
@FunctionalInterface
interface Surface {
    int CLEAR = -1;

    /**
     * Returns 0xRRGGBB or {@link #CLEAR} at a point, in metres.
     *
     * @param u along the surface, from its left or near edge
     * @param v above the ground
     * @param depth from the camera
     */
    int at(float u, float v, float depth);
}
