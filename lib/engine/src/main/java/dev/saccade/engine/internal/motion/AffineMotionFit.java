package dev.saccade.engine.internal.motion;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The camera's own motion, as the affine transform that best fits the patches' flow by weighted least squares. */
final class AffineMotionFit {
    /** Ridge regularisation, so that the fit is "no motion" when no patch has texture. */
    private static final double RIDGE = 1e-3;

    private final DMatrixRMaj normal = new DMatrixRMaj(3, 3);
    private final DMatrixRMaj moments = new DMatrixRMaj(3, 2);
    private final DMatrixRMaj fit = new DMatrixRMaj(3, 2);
    private final double[] terms = {0, 0, 1};

    /** Resets the fit to no motion. */
    void reset() {
        fit.zero();
        normal.zero();
        moments.zero();
    }

    /**
     * Adds one patch. Positions and displacements are fractions of the frame's sides, so that one fit serves every
     * pyramid level.
     */
    void add(float atX, float atY, float moveX, float moveY, float weight) {
        terms[0] = atX;
        terms[1] = atY;
        for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 3; j++) {
                normal.add(i, j, weight * terms[i] * terms[j]);
            }
            moments.add(i, 0, weight * terms[i] * moveX);
            moments.add(i, 1, weight * terms[i] * moveY);
        }
    }

    /** Fits what was added since the last fit. */
    void solve() {
        for (int i = 0; i < 3; i++) {
            normal.add(i, i, RIDGE);
        }
        CommonOps_DDRM.solve(normal, moments, fit);
        normal.zero();
        moments.zero();
    }

    /** The fitted displacement at a position, along axis 0 (x) or 1 (y). */
    float displacement(int axis, float atX, float atY) {
        return (float) (fit.get(0, axis) * atX + fit.get(1, axis) * atY + fit.get(2, axis));
    }
}
