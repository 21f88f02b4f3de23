package dev.saccade.engine.internal.cost;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The part of the {@link CostModel} that learns how long the network takes. A least-squares line through the first
 * calls gives time against input pixels. The ratio of each later call's time to that line measures the machine's load.
 */
public final class NetworkLatency {
    /**
     * Ridge regularisation of the intercept, as a fraction of each call's weight. It makes the fit solvable when all calls have the same
     * size.
     */
    private static final double PRIOR_WEIGHT = 0.01;
    /**
     * The line is fixed after this many calls. Otherwise a burst of load would count twice: in the line and in the
     * ratios.
     */
    private static final int FITTED_CALLS = 4;
    /** Pixels are counted in these, so that the normal equations are well scaled. */
    private static final double UNIT = 1e5;

    private final DMatrixRMaj normal = new DMatrixRMaj(2, 2);
    private final DMatrixRMaj moments = new DMatrixRMaj(2, 1);
    private final DMatrixRMaj line = new DMatrixRMaj(2, 1);
    private final RollingWindow load = new RollingWindow(1.05);
    private int calls;

    /** Records a finished call. */
    public void record(int pixels, double milliseconds) {
        double ms = Math.max(1e-3, milliseconds);
        if (calls >= FITTED_CALLS) {
            load.add(ms / onLine(pixels));
            return;
        }
        // Errors are relative, so a short call counts as much as a long one.
        double[] terms = {1 / ms, pixels / UNIT / ms};
        for (int i = 0; i < 2; i++) {
            normal.add(i, 0, terms[i] * terms[0]);
            normal.add(i, 1, terms[i] * terms[1]);
            moments.add(i, 0, terms[i]);
        }
        normal.add(0, 0, PRIOR_WEIGHT * terms[0] * terms[0]);
        calls++;
        if (!CommonOps_DDRM.solve(normal, moments, line) || line.get(0) < 0 || line.get(1) <= 0) {
            line.set(0, 0);
            line.set(1, moments.get(1) / normal.get(1, 1));
        }
    }

    /**
     * Records an aborted call. Its true time is unknown but longer, so it counts as at least the forecast: an early
     * abort must not make the network seem fast.
     */
    public void recordAborted(int pixels, double milliseconds) {
        record(pixels, Math.max(1.25 * milliseconds, onLine(pixels) * load.forecast()));
    }

    private double onLine(int pixels) {
        return line.get(0) + line.get(1) * pixels / UNIT;
    }

    /** The current prediction. */
    public CostEstimate.Latency estimate() {
        return new CostEstimate.Latency(line.get(0), line.get(1) / UNIT, load.best(), load.forecast());
    }
}
