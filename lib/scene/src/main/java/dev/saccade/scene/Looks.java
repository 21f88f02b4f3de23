package dev.saccade.scene;

import static dev.saccade.scene.Surface.CLEAR;
import static dev.saccade.scene.Texture.cycle;
import static dev.saccade.scene.Texture.grain;
import static dev.saccade.scene.Texture.mix;
import static dev.saccade.scene.Texture.noise;
import static dev.saccade.scene.Texture.shade;
import static java.lang.Math.abs;

/** How each thing in the street is painted. Lengths are in metres, and were chosen by eye. */
final class Looks {
    static final float KERB = 4.2f;
    static final float CAR_WIDTH = 1.8f;
    static final float CAR_LENGTH = 4.1f;
    static final float CAR_HEIGHT = 1.5f;
    private static final int GLASS = 0x26303C;
    private static final int TYRE = 0x131416;
    private static final int SKIN = 0xC89B7B;

    private Looks() {}

    static int sky(float aside, float above) {
        float cloud = noise(aside * 5, above * 14) + 0.4f * noise(aside * 17, above * 40);
        return mix(mix(0xDCEBF7, 0x86B6EA, above * 1.8f), 0xFAFBFD, cloud);
    }

    static int road(float x, float z, float depth) {
        boolean centreLine = abs(x) < 0.06f && cycle(z, 6) < 2.5f;
        boolean edgeLine = abs(abs(x) - KERB + 0.35f) < 0.05f;
        int colour = centreLine ? 0xD0D2D0 : edgeLine ? 0xA89A5C : 0x4F535C;
        return shade(colour, 1 + 0.1f * grain(x * 2, z * 0.6f, depth));
    }

    static int pavement(float x, float z, float depth) {
        float fromKerb = abs(x) - KERB;
        boolean joint = cycle(z, 0.9f) < 0.05f || cycle(fromKerb, 0.7f) < 0.03f;
        int colour = fromKerb < 0.1f ? 0x3E3E42 : fromKerb < 0.28f ? 0x9A9894 : 0x7E7976;
        return shade(colour, (joint ? 1 - 2 / (8 + depth) : 1) + 0.1f * grain(x * 2, z, depth));
    }

    static Surface facade(int wall, int shop, float bay, float light) {
        return (u, v, depth) -> {
            float across = cycle(u, bay) / bay;
            float up = cycle(v, 3.1f);
            int colour = wall;
            if (v < 3.1f) {
                boolean pane = across > 0.12f && across < 0.88f && up > 0.6f && up < 2.3f;
                colour = pane ? shade(GLASS, 1.2f + 0.7f * noise(u * 2, v * 2)) : up > 2.45f ? shop : wall;
            } else if (across > 0.26f && across < 0.74f && up > 0.7f && up < 2.5f) {
                boolean pane = across > 0.3f && across < 0.7f && up > 0.82f && up < 2.4f && abs(up - 1.6f) > 0.04f;
                colour = pane ? shade(GLASS, 1.5f + 0.5f * noise(u, v)) : 0xDAD8D0;
            } else if (up < 0.14f) {
                colour = shade(wall, 0.72f);
            }
            return shade(colour, light * (1 + 0.16f * grain(u * 0.9f, v * 1.8f, depth)));
        };
    }

    static Surface tree(int leaves, float span, float top, float variety) {
        float radius = span / 2;
        return (u, v, depth) -> {
            float ragged = 0.82f + 0.16f * noise(u * 1.6f + variety, v * 1.6f) + 0.07f * noise(u * 6, v * 6);
            if (within(u - radius, v - 0.63f * top, radius * ragged, 0.37f * top * ragged)) {
                return shade(
                        leaves,
                        0.75f
                                + 0.4f * v / top
                                + 0.3f * noise(u * 5, v * 5 + variety)
                                + 0.3f * grain(u * 2, v * 2, depth));
            }
            boolean trunk = v < 0.5f * top && abs(u - radius) < 0.2f - 0.015f * v;
            return trunk ? shade(0x43382C, 1 + 0.3f * noise(u * 14, v * 3)) : CLEAR;
        };
    }

    static Surface fence(int paint) {
        return (u, v, depth) -> {
            boolean gap = cycle(u, 0.3f) < 0.1f && v > 0.25f && abs(v - 1.1f) > 0.06f;
            return shade(paint, (gap ? 1 - 9 / (14 + depth) : 1) + 0.15f * grain(u, v, depth));
        };
    }

    static Surface pole() {
        return (u, v, depth) -> shade(0x33373C, 0.8f + 4 * u);
    }

    static Surface sign(int paint, float span, float top) {
        float radius = span / 2;
        return (u, v, depth) -> {
            float x = u - radius;
            float y = v - top + radius;
            if (!within(x, y, radius, radius)) {
                return CLEAR;
            }
            boolean face = within(x, y, 0.68f * radius, 0.68f * radius);
            return !face ? paint : abs(x) < 0.14f && abs(y) < 0.06f ? TYRE : 0xF2F2EE;
        };
    }

    static Surface carEnd(int paint, boolean oncoming) {
        return (u, v, depth) -> {
            float x = abs(u - CAR_WIDTH / 2);
            float half = CAR_WIDTH / 2 - Math.max(0, v - 0.9f) * 0.3f;
            if (x > half || (v < 0.16f && x < 0.6f)) {
                return CLEAR;
            } else if (v < 0.32f) {
                return TYRE;
            } else if (v > 0.98f && v < 1.4f && x < half - 0.09f) {
                return shade(GLASS, v * 1.3f + 0.3f * noise(u * 3, v * 3));
            } else if (within(x - 0.66f, v - 0.76f, 0.19f, 0.09f)) {
                return oncoming ? 0xF4F2E4 : 0xB81C18;
            } else if (x < 0.26f && abs(v - 0.52f) < 0.06f) {
                return oncoming ? 0xE8E8E4 : 0xD8BE3C;
            }
            return shade(paint, (abs(v - 0.62f) < 0.02f ? 0.2f : 0.6f) + 0.45f * v + 0.08f * noise(u * 4, v * 9));
        };
    }

    static Surface carSide(int paint) {
        return (u, v, depth) -> {
            float x = abs(u - CAR_LENGTH / 2);
            float half = v < 0.92f ? CAR_LENGTH / 2 : 1.75f - (v - 0.92f) * 0.9f;
            if (within(x - 1.3f, v - 0.33f, 0.33f, 0.33f)) {
                return within(x - 1.3f, v - 0.33f, 0.18f, 0.18f) ? 0x8E9296 : TYRE;
            } else if (x > half || v < 0.14f) {
                return CLEAR;
            } else if (v > 0.98f && v < 1.38f && x < half - 0.14f && x > 0.06f) {
                return shade(GLASS, v * 1.2f);
            }
            return v < 0.26f ? TYRE : shade(paint, 0.5f + 0.4f * v + 0.1f * noise(u * 2, v * 9));
        };
    }

    /** A figure 0.8 wide and 1.8 tall. {@code stride} swings from -1 to 1. */
    static Surface person(int coat, float stride) {
        return (u, v, depth) -> {
            float x = u - 0.4f;
            if (within(x, v - 1.66f, 0.105f, 0.13f)) {
                return v > 1.68f ? 0x2E2118 : SKIN;
            } else if (v > 0.82f && v < 1.53f && (within(x, v - 1.2f, 0.28f, 0.36f) || abs(x) < 0.2f)) {
                return shade(coat, (abs(abs(x) - 0.18f) < 0.015f ? 0.6f : 1) + 0.25f * noise(u * 12, v * 7));
            }
            float leg = 0.09f + abs(stride) * 0.22f * (0.85f - v);
            return v <= 0.85f && abs(abs(x) - leg) < 0.055f + 0.05f * v ? shade(0x232A3A, 0.7f + v) : CLEAR;
        };
    }

    /** A figure on a bicycle, seen from behind: 0.8 wide and 2 tall. */
    static Surface bicyclist(int coat, float pedal) {
        Surface rider = person(coat, 0.3f);
        return (u, v, depth) -> {
            float x = u - 0.4f;
            if (within(x, v - 0.42f, 0.05f, 0.42f) || (abs(v - 1.12f) < 0.025f && abs(x) < 0.36f && abs(x) > 0.2f)) {
                return TYRE;
            }
            return v < 0.35f + 0.14f * pedal * Math.signum(x) ? CLEAR : rider.at(u, v - 0.12f, depth);
        };
    }

    private static boolean within(float x, float y, float radiusX, float radiusY) {
        return x * x / (radiusX * radiusX) + y * y / (radiusY * radiusY) < 1;
    }
}
