package dev.saccade.scene;

import java.util.SplittableRandom;

/** A drive down an endless street. Any moment can be rendered, in any order, from the seed alone. */
public final class Drive {
    /** The seed of the street that {@code saccade run} plays. The bundled model never saw it. */
    public static final long BUILT_IN_SEED = 0;

    private static final float SPEED = 5.5f;
    private static final float PLOT = 11;
    private static final float FRONTAGE = 7.4f;
    private static final float SIGHT = 170;
    private static final int[] WALLS = {0x94604A, 0xB9A688, 0xCFCABF, 0x7A5548, 0x8E8C8A, 0xAD8A62};
    private static final int[] PAINTS = {0xA3221F, 0x27477E, 0xC9CCD0, 0x2A2D31, 0x7C858C, 0x2D5A44};
    private static final int[] COATS = {0x2B2F3A, 0x8A2B2B, 0x35507E, 0x5E5A48, 0xC2B14A, 0x1D1D20};
    private static final int[] LEAVES = {0x4C6A32, 0x5E7238, 0x3C5730};

    private final long seed;
    private final int width;
    private final int height;

    /** Makes the street of this seed, seen at this size in pixels. */
    public Drive(long seed, int width, int height) {
        this.seed = seed;
        this.width = width;
        this.height = height;
    }

    /** Renders the view after this many seconds. */
    public Picture at(double seconds) {
        return draw(seconds).picture();
    }

    /** Renders the same view with one more car in it, this far right of the centre line and ahead. */
    public Picture withCar(double seconds, float acrossMetres, float aheadMetres) {
        Canvas canvas = draw(seconds);
        car(canvas, acrossMetres, aheadMetres, PAINTS[0], false);
        return canvas.picture();
    }

    private Canvas draw(double seconds) {
        float time = (float) seconds;
        float travelled = SPEED * time;
        Canvas canvas = new Canvas(
                width,
                height,
                -1.3f + 0.3f * wave(0.5f * time),
                0.07f * wave(0.37f * time + seed),
                0.004f * wave(5 * time));
        traffic(canvas, time);
        for (int plot = Texture.floor(travelled / PLOT) - 2; plot * PLOT < travelled + SIGHT; plot++) {
            for (int side = -1; side <= 1; side += 2) {
                SplittableRandom random = random(2 + side, plot);
                float depth = plot * PLOT - travelled;
                frontage(canvas, random, side, depth);
                kerbside(canvas, random, side, depth, time);
            }
        }
        canvas.facing(Kind.BUILDING, -12, 24, 11, SIGHT - PLOT, Looks.facade(WALLS[1], WALLS[0], 3, 0.9f));
        canvas.background(travelled);
        return canvas;
    }

    private void traffic(Canvas canvas, float time) {
        car(canvas, -1.5f, 15 + 4 * wave(0.3f * time + seed), pick(random(4, 0), PAINTS), false);
        float closing = (SPEED + 6) * time;
        for (int gap = Texture.floor(closing / 38) - 1; gap * 38 < closing + SIGHT - 50; gap++) {
            SplittableRandom random = random(5, gap);
            car(canvas, 1.9f, gap * 38 + random.nextFloat(22) - closing, pick(random, PAINTS), true);
        }
        float overtaking = 1.6f * time;
        for (int gap = Texture.floor(overtaking / 24); gap * 24 < overtaking + 60; gap++) {
            SplittableRandom random = random(6, gap);
            float depth = gap * 24 + 8 + random.nextFloat(10) - overtaking;
            canvas.facing(
                    Kind.BICYCLIST, -3.7f, 0.8f, 2, depth, Looks.bicyclist(pick(random, COATS), wave(7 * time + gap)));
        }
    }

    private static void car(Canvas canvas, float centre, float depth, int paint, boolean oncoming) {
        float left = centre - Looks.CAR_WIDTH / 2;
        canvas.facing(Kind.CAR, left, Looks.CAR_WIDTH, Looks.CAR_HEIGHT, depth, Looks.carEnd(paint, oncoming));
        for (float x : new float[] {left + 0.02f, left + Looks.CAR_WIDTH - 0.02f}) {
            canvas.along(Kind.CAR, x, depth, Looks.CAR_LENGTH, Looks.CAR_HEIGHT, Looks.carSide(paint));
        }
    }

    private static void frontage(Canvas canvas, SplittableRandom random, int side, float depth) {
        boolean garden = random.nextFloat() < 0.3f;
        float x = side * (garden ? FRONTAGE + 7 : FRONTAGE);
        float top = 3.1f * random.nextInt(2, 5) + 0.2f;
        int wall = pick(random, WALLS);
        float bay = PLOT / random.nextInt(3, 6);
        if (garden) {
            canvas.along(Kind.FENCE, side * FRONTAGE, depth, PLOT, 1.45f, Looks.fence(0x6B5A48));
            for (int i = 0; i < 3; i++) {
                float span = 4.5f + random.nextFloat(2.5f);
                float tall = 6.5f + random.nextFloat(3);
                canvas.facing(
                        Kind.TREE,
                        side * (FRONTAGE + 0.7f) - span / 2,
                        span,
                        tall,
                        depth + 1.5f + 3.6f * i,
                        Looks.tree(pick(random, LEAVES), span, tall, random.nextFloat(99)));
            }
        }
        canvas.along(
                Kind.BUILDING, x, depth, PLOT, top, Looks.facade(wall, pick(random, PAINTS), bay, 0.92f + 0.1f * side));
        canvas.facing(Kind.BUILDING, side < 0 ? x - 12 : x, 12, top, depth, Looks.facade(wall, wall, 4, 0.75f));
    }

    private static void kerbside(Canvas canvas, SplittableRandom random, int side, float depth, float time) {
        float x = side * (Looks.KERB + 0.5f);
        float furniture = random.nextFloat();
        if (furniture < 0.3f) {
            canvas.facing(Kind.POLE, x - 0.08f, 0.16f, 6.5f, depth + 3, Looks.pole());
        } else if (furniture < 0.55f) {
            canvas.facing(Kind.POLE, x - 0.06f, 0.12f, 2.6f, depth + 3, Looks.pole());
            canvas.facing(
                    Kind.SIGN,
                    x - 0.42f,
                    0.84f,
                    3.3f,
                    depth + 2.9f,
                    Looks.sign(random.nextBoolean() ? 0xC4201C : 0x1F58B8, 0.84f, 3.3f));
        }
        if (random.nextFloat() < 0.55f) {
            float across = side * (Looks.KERB + 1.2f + random.nextFloat(1.3f));
            // Pacing to and fro keeps a walker on a plot that is drawn.
            float walked = 5 + 5 * wave(0.25f * time + random.nextFloat(7));
            canvas.facing(
                    Kind.PEDESTRIAN,
                    across - 0.4f,
                    0.8f,
                    1.8f,
                    depth + walked,
                    Looks.person(pick(random, COATS), wave(4 * time + across * 9)));
        }
    }

    private SplittableRandom random(int purpose, int index) {
        return new SplittableRandom((seed * 8 + purpose) * 1_000_003 + index);
    }

    private static int pick(SplittableRandom random, int[] colours) {
        return colours[random.nextInt(colours.length)];
    }

    private static float wave(float phase) {
        return (float) StrictMath.sin(phase);
    }
}
