package dev.saccade.engine.internal.network;

/**
 * Turns probabilities back into logits, so that a network gives the same masks whether or not its graph ends in a
 * softmax. The two differ by a constant in each pixel, which changes neither a softmax nor an argmax.
 */
public final class FastLog {
    private static final int MANTISSA_BITS = 23;
    private static final int TABLE_BITS = 8;
    private static final int FRACTION_BITS = MANTISSA_BITS - TABLE_BITS;
    private static final float LN_2 = (float) StrictMath.log(2);
    /** The logarithm from 1 to 2. Linear interpolation in it is within 2e-6, and several times faster than Math.log. */
    private static final float[] TABLE = new float[(1 << TABLE_BITS) + 1];

    static {
        for (int i = 0; i < TABLE.length; i++) {
            TABLE[i] = (float) StrictMath.log1p((double) i / (1 << TABLE_BITS));
        }
    }

    private FastLog() {}

    /** The natural logarithm of a probability. Zero and NaN give that of the smallest normal float, about -87. */
    public static float of(float probability) {
        int bits = Float.floatToRawIntBits(probability > Float.MIN_NORMAL ? probability : Float.MIN_NORMAL);
        int exponent = (bits >> MANTISSA_BITS) - Float.MAX_EXPONENT;
        int index = (bits >> FRACTION_BITS) & ((1 << TABLE_BITS) - 1);
        float fraction = (bits & ((1 << FRACTION_BITS) - 1)) * (1f / (1 << FRACTION_BITS));
        return exponent * LN_2 + TABLE[index] + fraction * (TABLE[index + 1] - TABLE[index]);
    }
}
