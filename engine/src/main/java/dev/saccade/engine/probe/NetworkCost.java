package dev.saccade.engine.probe;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Learns how long the network takes on an input of any size. A line through the calls so far, fitted by least
 * squares, gives the shape; the recent calls' ratios to it say how busy the machine is.
 */
public final class NetworkCost {
    /** Keeps the slope near its prior when every call has the same size. In units of calls. */
    private static final double PRIOR_WEIGHT = 0.01;
    /** The line is fixed after this many calls, or each busy spell would bend it as well as the ratios. */
    private static final int FITTED_CALLS = 4;
    /** Pixels are counted in these, so that the normal equations are well scaled. */
    private static final double UNIT = 1e5;

    private final DMatrixRMaj normal = new DMatrixRMaj(new double[][] {{PRIOR_WEIGHT, 0}, {0, 0}});
    private final DMatrixRMaj moments = new DMatrixRMaj(2, 1);
    private final DMatrixRMaj line = new DMatrixRMaj(2, 1);
    private final Recent ratios = new Recent(1.05);
    private int calls;

    /** Notes a call's time. */
    public void record(int pixels, double milliseconds) {
        double ms = Math.max(1e-3, milliseconds);
        if (calls >= FITTED_CALLS) {
            ratios.add(ms / onLine(pixels));
            return;
        }
        // Errors are relative, so a short call counts as much as a long one.
        double[] terms = {1 / ms, pixels / UNIT / ms};
        for (int i = 0; i < 2; i++) {
            normal.add(i, 0, terms[i] * terms[0]);
            normal.add(i, 1, terms[i] * terms[1]);
            moments.add(i, 0, terms[i]);
        }
        calls++;
        if (!CommonOps_DDRM.solve(normal, moments, line) || line.get(0) < 0 || line.get(1) <= 0) {
            line.set(0, 0);
            line.set(1, moments.get(1) / normal.get(1, 1));
        }
    }

    /**
     * Notes a call that was stopped. It would have taken longer still, and it is no sign of speed however soon that
     * was.
     */
    void recordAborted(int pixels, double milliseconds) {
        record(pixels, Math.max(1.25 * milliseconds, onLine(pixels) * ratios.forecast()));
    }

    private double onLine(int pixels) {
        return line.get(0) + line.get(1) * pixels / UNIT;
    }

    /** How long an input takes on the better of the recent calls; 0 before any call. */
    public double bestMs(int pixels) {
        return onLine(pixels) * ratios.quantile(0.1);
    }

    /** The most pixels that the network is likely to finish in this time; 0 before any call. */
    public int pixelsWithin(double milliseconds) {
        return calls == 0
                ? 0
                : (int) Math.max(0, UNIT * (milliseconds / ratios.forecast() - line.get(0)) / line.get(1));
    }
}
