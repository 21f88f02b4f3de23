package dev.saccade.engine.internal.kernel;

/**
 * Packs a score and its class into an int that sorts as the score does, so that {@code min} and {@code max} rank
 * classes without a branch. The class takes the place of the float's last eight bits, which leaves four significant
 * digits. Of two equal scores, the one with the lower class has the greater key.
 */
public final class ScoreKey {
    /** Less than the key of any class's score. Its score is NaN. */
    public static final int NONE = Integer.MIN_VALUE;

    static final int CLASS_BITS = 0xff;
    /** Inverting these in a negative float makes it sort as a signed int. */
    static final int MAGNITUDE_BITS = 0x7fffff00;

    private ScoreKey() {}

    /** The key of a score for a class from 0 to 255. */
    public static int of(float score, int id) {
        int bits = Float.floatToRawIntBits(score);
        return ((bits ^ ((bits >> 31) & MAGNITUDE_BITS)) | CLASS_BITS) - id;
    }

    /** A key's class. */
    public static int id(int key) {
        return ~key & CLASS_BITS;
    }

    /** A key's score. */
    public static float score(int key) {
        return Float.intBitsToFloat((key ^ ((key >> 31) & MAGNITUDE_BITS)) & ~CLASS_BITS);
    }
}
