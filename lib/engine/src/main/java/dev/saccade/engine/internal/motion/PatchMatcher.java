package dev.saccade.engine.internal.motion;

import dev.saccade.engine.internal.kernel.FlowSums;
import dev.saccade.engine.internal.kernel.Kernels;
import dev.saccade.engine.internal.kernel.Patch;

/**
 * Finds where one square patch of the current frame was in the previous frame, ignoring a uniform change of brightness.
 */
final class PatchMatcher {
    static final int SIDE = Patch.SIDE;
    private static final int AREA = Patch.AREA;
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

    private final Patch template = new Patch();
    /** Each pixel's error at the best displacement so far, row by row. */
    private float[] errors = new float[AREA];
    /** The same at the displacement being tried. */
    private float[] trialErrors = new float[AREA];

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
        Kernels.CHOSEN.loadPatch(current.pixels(), current.index(left, top), current.stride(), template);
        float sumX = template.sum(0);
        float sumY = template.sum(1);
        xx = template.sum(2) - sumX * sumX / AREA + DAMPING;
        yy = template.sum(3) - sumY * sumY / AREA + DAMPING;
        xy = template.sum(4) - sumX * sumY / AREA;
    }

    /** Tries an initial displacement, unless it is close to the best so far or is NaN. */
    void propose(PyramidLevel previous, float startX, float startY) {
        if (Math.abs(startX - x) + Math.abs(startY - y) > MIN_START_DISTANCE) {
            tryAt(previous, startX, startY);
        }
    }

    private boolean tryAt(PyramidLevel previous, float tryX, float tryY) {
        previous.compare(left + tryX, top + tryY, template, trialErrors);
        float sum = template.sum(0);
        float tried = template.sum(1) - sum * sum / AREA;
        if (tried >= cost) {
            return false;
        }
        cost = tried;
        meanError = sum / AREA;
        x = tryX;
        y = tryY;
        float[] spare = errors;
        errors = trialErrors;
        trialErrors = spare;
        return true;
    }

    /** Inverse-compositional Gauss-Newton steps from the best start, for as long as they help. */
    void refine(PyramidLevel previous) {
        float determinant = xx * yy - xy * xy;
        for (int step = 0; step < MAX_STEPS; step++) {
            Kernels.CHOSEN.correlatePatch(template, errors, meanError);
            float alongX = template.sum(0);
            float alongY = template.sum(1);
            float stepX = (yy * alongX - xy * alongY) / determinant;
            float stepY = (xx * alongY - xy * alongX) / determinant;
            if (stepX * stepX + stepY * stepY < CONVERGED_STEP_SQUARED || !tryAt(previous, x - stepX, y - stepY)) {
                return;
            }
        }
    }

    /**
     * Adds the patch's displacement to the weighted average of each pixel under it. A pixel that matches well gets more
     * weight.
     */
    void addTo(FlowSums sums) {
        Kernels.CHOSEN.spreadPatch(errors, meanError, x, y, sums, top * sums.width() + left);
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
