package dev.saccade.engine.internal.motion;

/**
 * Finds where one square patch of the current frame was in the previous frame, ignoring a uniform change of brightness.
 */
final class PatchMatcher {
    static final int SIDE = 8;
    static final int AREA = SIDE * SIDE;
    /**
     * Added to the Hessian's diagonal, and about the size of sensor noise, so that a patch does not move along a
     * direction with no texture.
     */
    private static final float DAMPING = AREA * 0.5f;
    /** A step under a twentieth of a pixel ends the search. */
    private static final float CONVERGED_STEP_SQUARED = 0.0025f;
    /** More Gauss-Newton steps changed no mask measurably. */
    private static final int MAX_STEPS = 4;
    /** An initial displacement within a quarter of a pixel of the best so far would converge to the same result. */
    private static final float MIN_START_DISTANCE = 0.25f;

    private final float[] template = new float[AREA];
    private final float[] gradientX = new float[AREA];
    private final float[] gradientY = new float[AREA];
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

    /** Starts a new search for the patch with this top left corner. */
    void setTemplate(PyramidLevel current, int patchLeft, int patchTop) {
        left = patchLeft;
        top = patchTop;
        cost = Float.MAX_VALUE;
        x = Float.MAX_VALUE;
        float[] pixels = current.pixels();
        int stride = current.stride();
        float sumX = 0;
        float sumY = 0;
        float squaresX = 0;
        float squaresY = 0;
        float products = 0;
        for (int row = 0; row < SIDE; row++) {
            int first = current.index(left, top + row);
            for (int column = 0; column < SIDE; column++) {
                int at = first + column;
                float dx = 0.5f * (pixels[at + 1] - pixels[at - 1]);
                float dy = 0.5f * (pixels[at + stride] - pixels[at - stride]);
                template[row * SIDE + column] = pixels[at];
                gradientX[row * SIDE + column] = dx;
                gradientY[row * SIDE + column] = dy;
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

    /** Tries an initial displacement, unless it is close to the best so far or is NaN. */
    void propose(PyramidLevel previous, float startX, float startY) {
        if (Math.abs(startX - x) + Math.abs(startY - y) > MIN_START_DISTANCE) {
            tryAt(previous, startX, startY);
        }
    }

    private boolean tryAt(PyramidLevel previous, float tryX, float tryY) {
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
    void refine(PyramidLevel previous) {
        float determinant = xx * yy - xy * xy;
        for (int step = 0; step < MAX_STEPS; step++) {
            float alongX = 0;
            float alongY = 0;
            for (int i = 0; i < AREA; i += 2) {
                float one = errors[i] - meanError;
                float two = errors[i + 1] - meanError;
                alongX += gradientX[i] * one + gradientX[i + 1] * two;
                alongY += gradientY[i] * one + gradientY[i + 1] * two;
            }
            float stepX = (yy * alongX - xy * alongY) / determinant;
            float stepY = (xx * alongY - xy * alongX) / determinant;
            if (stepX * stepX + stepY * stepY < CONVERGED_STEP_SQUARED || !tryAt(previous, x - stepX, y - stepY)) {
                return;
            }
        }
    }

    /** The absolute matching error of one pixel of the patch, counted row by row, in grey levels. */
    float error(int pixel) {
        return Math.abs(errors[pixel] - meanError);
    }

    /** From 0 to 1: high when the patch has texture in both directions and matches well. */
    float confidence() {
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
