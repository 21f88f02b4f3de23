package dev.saccade.scene;

import java.util.SplittableRandom;

/** Repeatable noise, and arithmetic on packed 0xRRGGBB colours. */
final class Texture {
    private static final int SIDE = 128;
    private static final float[] NOISE = new float[SIDE * SIDE];

    static {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < NOISE.length; i++) {
            NOISE[i] = (float) random.nextDouble(-1, 1);
        }
    }

    private Texture() {}

    /** Smooth noise from -1 to 1 that changes over about one unit. */
    static float noise(float u, float v) {
        int x = floor(u);
        int y = floor(v);
        float fx = u - x;
        int x0 = x & (SIDE - 1);
        int x1 = (x + 1) & (SIDE - 1);
        int y0 = (y & (SIDE - 1)) * SIDE;
        int y1 = ((y + 1) & (SIDE - 1)) * SIDE;
        float top = NOISE[y0 + x0] + fx * (NOISE[y0 + x1] - NOISE[y0 + x0]);
        float bottom = NOISE[y1 + x0] + fx * (NOISE[y1 + x1] - NOISE[y1 + x0]);
        return top + (v - y) * (bottom - top);
    }

    /** Coarse and fine noise; the fine part fades with depth, where it would shimmer. */
    static float grain(float u, float v, float depth) {
        return 0.6f * noise(u, v) + noise(u * 6, v * 6) * 6 / (6 + depth);
    }

    /** Where {@code value} lies within its period, from 0 to {@code period}. */
    static float cycle(float value, float period) {
        return value - floor(value / period) * period;
    }

    static int floor(float value) {
        int whole = (int) value;
        return value < whole ? whole - 1 : whole;
    }

    static int shade(int colour, float factor) {
        int red = Math.min(255, (int) ((colour >> 16) * factor));
        int green = Math.min(255, (int) (((colour >> 8) & 255) * factor));
        int blue = Math.min(255, (int) ((colour & 255) * factor));
        return (red << 16) | (green << 8) | blue;
    }

    static int mix(int from, int to, float share) {
        int weight = (int) (Math.max(0, Math.min(1, share)) * 256);
        int redBlue = ((from & 0xFF00FF) * (256 - weight) + (to & 0xFF00FF) * weight) >>> 8;
        int green = ((from & 0xFF00) * (256 - weight) + (to & 0xFF00) * weight) >>> 8;
        return (redBlue & 0xFF00FF) | (green & 0xFF00);
    }
}
