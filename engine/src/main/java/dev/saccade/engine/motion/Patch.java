package dev.saccade.engine.motion;

/** A square of the present frame, and the search for it in the previous one. Brightness offsets are ignored. */
final class Patch {
    static final int SIDE = 8;
    static final int AREA = SIDE * SIDE;
    /** Added to the Hessian, about the size of sensor noise: along a direction with no texture, a patch stays put. */
    private static final float DAMPING = AREA * 0.5f;
    /** A step under a twentieth of a pixel ends the search. */
    private static final float SETTLED_SQUARED = 0.0025f;
    /** From the best of several starts, more steps changed no mask measurably. */
    private static final int MOST_STEPS = 4;
    /** A start that is within a quarter of a pixel of the best leads to the same place. */
    private static final float DISTINCT = 0.25f;

    private final float[] template = new float[AREA];
    private final float[] slopeX = new float[AREA];
    private final float[] slopeY = new float[AREA];
    private final float[] sampled = new float[AREA];
    private final float[] errors = new float[AREA];
    private int left;
    private int top;
    private float xx;
    private float xy;
    private float yy;
    private float x;
    private float y;
    private float cost;
    private float meanError;

    /** Takes the square with this corner, and forgets the last search. */
    void cut(Layer present, int patchLeft, int patchTop) {
        left = patchLeft;
        top = patchTop;
        cost = Float.MAX_VALUE;
        x = Float.MAX_VALUE;
        float[] pixels = present.pixels();
        int stride = present.stride();
        float sumX = 0;
        float sumY = 0;
        float squaresX = 0;
        float squaresY = 0;
        float products = 0;
        for (int row = 0; row < SIDE; row++) {
            int first = present.index(left, top + row);
            for (int column = 0; column < SIDE; column++) {
                int at = first + column;
                float dx = 0.5f * (pixels[at + 1] - pixels[at - 1]);
                float dy = 0.5f * (pixels[at + stride] - pixels[at - stride]);
                template[row * SIDE + column] = pixels[at];
                slopeX[row * SIDE + column] = dx;
                slopeY[row * SIDE + column] = dy;
                sumX += dx;
                sumY += dy;
                squaresX += dx * dx;
                squaresY += dy * dy;
                products += dx * dy;
            }
        }
        xx = squaresX - sumX * sumX / AREA + DAMPING;
        yy = squaresY - sumY * sumY / AREA + DAMPING;
        xy = products - sumX * sumY / AREA;
    }

    /** Tries a displacement as the start, unless it is much like the best so far. */
    void propose(Layer previous, float startX, float startY) {
        if (Math.abs(startX - x) + Math.abs(startY - y) > DISTINCT) {
            tryAt(previous, startX, startY);
        }
    }

    private boolean tryAt(Layer previous, float tryX, float tryY) {
        previous.sample(left + tryX, top + tryY, SIDE, sampled);
        float sum = 0;
        float squares = 0;
        for (int i = 0; i < AREA; i += 2) {
            float one = sampled[i] - template[i];
            float two = sampled[i + 1] - template[i + 1];
            sampled[i] = one;
            sampled[i + 1] = two;
            sum += one + two;
            squares += one * one + two * two;
        }
        float tried = squares - sum * sum / AREA;
        if (tried >= cost) {
            return false;
        }
        cost = tried;
        meanError = sum / AREA;
        x = tryX;
        y = tryY;
        System.arraycopy(sampled, 0, errors, 0, AREA);
        return true;
    }

    /** Inverse-compositional Gauss-Newton steps from the best start, for as long as they help. */
    void refine(Layer previous) {
        float determinant = xx * yy - xy * xy;
        for (int step = 0; step < MOST_STEPS; step++) {
            float alongX = 0;
            float alongY = 0;
            for (int i = 0; i < AREA; i += 2) {
                float one = errors[i] - meanError;
                float two = errors[i + 1] - meanError;
                alongX += slopeX[i] * one + slopeX[i + 1] * two;
                alongY += slopeY[i] * one + slopeY[i + 1] * two;
            }
            float stepX = (yy * alongX - xy * alongY) / determinant;
            float stepY = (xx * alongY - xy * alongX) / determinant;
            if (stepX * stepX + stepY * stepY < SETTLED_SQUARED || !tryAt(previous, x - stepX, y - stepY)) {
                return;
            }
        }
    }

    /** How far a pixel of the patch, row by row, is from its match, in grey levels. */
    float error(int pixel) {
        return Math.abs(errors[pixel] - meanError);
    }

    /** From 0 to 1: high when the texture pins both directions down and the match is good. */
    float trust() {
        float weakest = (xx * yy - xy * xy) / (xx + yy);
        return weakest / (weakest + cost + 4 * DAMPING);
    }

    float x() {
        return x;
    }

    float y() {
        return y;
    }
}
