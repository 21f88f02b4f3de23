package dev.saccade.bench;

import dev.saccade.engine.model.Calibration;
import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** How often labels given each confidence were right. */
final class Reliability {
    /** The usual number of bins for expected calibration error. */
    private static final int BINS = 15;

    private final double[] all = new double[256];
    private final double[] right = new double[256];

    void add(byte[] truth, byte[] labels, byte[] confidence) {
        for (int at = 0; at < truth.length; at++) {
            if ((truth[at] & 255) != Dataset.VOID) {
                all[confidence[at] & 255]++;
                right[confidence[at] & 255] += truth[at] == labels[at] ? 1 : 0;
            }
        }
    }

    /** The mean gap between confidence and accuracy, in per cent. */
    double error() {
        double[] gaps = new double[BINS];
        for (int value = 0; value < all.length; value++) {
            gaps[value * BINS / all.length] += right[value] - all[value] * value / 255;
        }
        return 100
                * Arrays.stream(gaps).map(Math::abs).sum()
                / Arrays.stream(all).sum();
    }

    /** The calibration that would fit best, given the one that was in use: logistic regression by Newton's method. */
    Calibration fit(Calibration used) {
        DMatrixRMaj line = new DMatrixRMaj(2, 1);
        DMatrixRMaj step = new DMatrixRMaj(2, 1);
        for (int round = 0; round < 25; round++) {
            // The identity keeps the system solvable when every label is right.
            DMatrixRMaj hessian = CommonOps_DDRM.identity(2);
            DMatrixRMaj gradient = new DMatrixRMaj(2, 1);
            for (int value = 0; value < all.length; value++) {
                double[] terms = {Math.log((value + 0.25) / (255.25 - value)), 1};
                double chance = 1 / (1 + Math.exp(-line.get(0) * terms[0] - line.get(1)));
                for (int i = 0; i < 2; i++) {
                    gradient.add(i, 0, (right[value] - all[value] * chance) * terms[i]);
                    hessian.add(i, 0, all[value] * chance * (1 - chance) * terms[i] * terms[0]);
                    hessian.add(i, 1, all[value] * chance * (1 - chance) * terms[i]);
                }
            }
            CommonOps_DDRM.solve(hessian, gradient, step);
            CommonOps_DDRM.addEquals(line, step);
        }
        double slope = Math.max(0.01, line.get(0));
        return new Calibration((float) (slope * used.slope()), (float) (slope * used.offset() + line.get(1)));
    }
}
