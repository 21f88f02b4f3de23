package dev.saccade.scene;

import java.util.Arrays;

/** A pinhole camera with a depth buffer. X runs across the street and depth along it, in metres. */
final class Canvas {
    private static final float EYE_HEIGHT = 1.4f;
    private static final float NEAR = 0.8f;
    private static final int HAZE = 0xC9D6E2;

    private final int width;
    private final int height;
    private final int[] colours;
    private final float[] depths;
    private final byte[] labels;
    private final float focal;
    private final float eyeX;
    private final float centreX;
    private final float horizon;

    /** Yaw and pitch are small angles in radians, taken as a shift of the picture. */
    Canvas(int width, int height, float eyeX, float yaw, float pitch) {
        this.width = width;
        this.height = height;
        this.eyeX = eyeX;
        colours = new int[width * height];
        depths = new float[width * height];
        labels = new byte[width * height];
        Arrays.fill(depths, Float.MAX_VALUE);
        focal = 1.15f * height;
        centreX = 0.5f * width + yaw * focal;
        horizon = 0.52f * height + pitch * focal;
    }

    /** Draws a surface that faces the camera. */
    void facing(Kind kind, float left, float span, float top, float depth, Surface surface) {
        if (depth < NEAR) {
            return;
        }
        for (int x = column(left, depth), end = column(left + span, depth); x < end; x++) {
            strip(kind, x, (x - centreX) * depth / focal + eyeX - left, top, depth, surface);
        }
    }

    /** Draws a surface that runs along the street. */
    void along(Kind kind, float atX, float depth, float span, float top, Surface surface) {
        if (depth + span < NEAR) {
            return;
        }
        int near = column(atX, Math.max(NEAR, depth));
        int far = column(atX, depth + span);
        for (int x = Math.min(near, far); x < Math.max(near, far); x++) {
            float here = (atX - eyeX) * focal / (x - centreX);
            strip(kind, x, here - depth, top, here, surface);
        }
    }

    private int column(float atX, float depth) {
        return (int) Math.max(0, Math.min(width, Math.ceil(centreX + (atX - eyeX) * focal / depth)));
    }

    private void strip(Kind kind, int x, float u, float top, float depth, Surface surface) {
        int first = (int) Math.max(0, Math.ceil(horizon + (EYE_HEIGHT - top) * focal / depth));
        int end = (int) Math.min(height, Math.ceil(horizon + EYE_HEIGHT * focal / depth));
        for (int y = first; y < end; y++) {
            int at = y * width + x;
            if (depth < depths[at]) {
                int colour = surface.at(u, EYE_HEIGHT - (y - horizon) * depth / focal, depth);
                if (colour != Surface.CLEAR) {
                    put(at, kind, colour, depth);
                }
            }
        }
    }

    private void put(int at, Kind kind, int colour, float depth) {
        colours[at] = Texture.mix(colour, HAZE, Math.min(0.35f, depth / 400));
        depths[at] = depth;
        labels[at] = (byte) kind.id();
    }

    /** Fills what is still empty with sky and ground, for a camera that has come this far. */
    void background(float travelled) {
        for (int y = 0; y < height; y++) {
            float below = (y - horizon) / focal;
            for (int x = 0; x < width; x++) {
                int at = y * width + x;
                if (depths[at] != Float.MAX_VALUE) {
                    continue;
                }
                float aside = (x - centreX) / focal;
                if (below <= 0) {
                    put(at, Kind.SKY, Looks.sky(aside, -below), 0);
                } else {
                    float depth = Math.min(400, EYE_HEIGHT / below);
                    float across = eyeX + aside * depth;
                    if (Math.abs(across) < Looks.KERB) {
                        put(at, Kind.ROAD, Looks.road(across, travelled + depth, depth), depth);
                    } else {
                        put(at, Kind.PAVEMENT, Looks.pavement(across, travelled + depth, depth), depth);
                    }
                }
            }
        }
    }

    /** The finished frame, softened a little, as a lens would. */
    Picture picture() {
        byte[] bgr = new byte[3 * colours.length];
        for (int y = 0, at = 0; y < height; y++) {
            int up = y > 0 ? width : 0;
            int down = y < height - 1 ? width : 0;
            for (int x = 0; x < width; x++, at++) {
                int sides = Texture.mix(colours[x > 0 ? at - 1 : at], colours[x < width - 1 ? at + 1 : at], 0.5f);
                int ends = Texture.mix(colours[at - up], colours[at + down], 0.5f);
                int colour = Texture.mix(colours[at], Texture.mix(sides, ends, 0.5f), 0.5f);
                bgr[3 * at] = (byte) colour;
                bgr[3 * at + 1] = (byte) (colour >> 8);
                bgr[3 * at + 2] = (byte) (colour >> 16);
            }
        }
        return new Picture(width, height, bgr, labels);
    }
}
