package dev.saccade.inference.dense;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** One solve's shared parts: the unaries, the lattices, the clock, and the labelling to return. */
final class Problem {
    private final float[][] phi;
    private final List<Lattice> lattices;
    private final List<GaussianKernel> kernels;
    private final SolveOptions options;
    private final LongSupplier nanoClock;
    private final long started;
    private final LabelFilter filter;
    private final List<Solution.Moment> trace = new ArrayList<>();
    private final byte[] kept;
    private double keptEnergy = Double.POSITIVE_INFINITY;
    private final byte[] cheapest;
    private final double leastUnarySum;

    Problem(
            float[][] phi,
            List<GaussianKernel> kernels,
            Function<GaussianKernel, Lattice> toLattice,
            SolveOptions options,
            LongSupplier nanoClock) {
        started = nanoClock.getAsLong();
        this.phi = phi;
        this.kernels = kernels;
        this.options = options;
        this.nanoClock = nanoClock;
        lattices = kernels.stream().map(toLattice).toList();
        filter = new LabelFilter(lattices);
        kept = new byte[points()];
        cheapest = new byte[points()];
        leastUnarySum = cheapest(phi, cheapest);
    }

    float[][] phi() {
        return phi;
    }

    int points() {
        return phi[0].length;
    }

    List<Lattice> lattices() {
        return lattices;
    }

    List<GaussianKernel> kernels() {
        return kernels;
    }

    SolveOptions options() {
        return options;
    }

    boolean hasTime() {
        return Duration.ofNanos(nanoClock.getAsLong() - started).compareTo(options.timeLimit()) < 0;
    }

    /** Why a loop that did not converge ended. */
    Solution.Stop cutShort() {
        return hasTime() ? Solution.Stop.ITERATION_CAP : Solution.Stop.TIME_LIMIT;
    }

    /** Each pixel's label by its unaries alone. */
    byte[] cheapestLabels() {
        return cheapest;
    }

    /** No energy is lower. Measuring from here makes a tolerance blind to an offset in the costs. */
    double leastUnarySum() {
        return leastUnarySum;
    }

    /** Overwrites {@code labels}, which must be zero, with each point's least plane, and returns the least sum. */
    static double cheapest(float[][] phi, byte[] labels) {
        float[] least = phi[0].clone();
        for (int i = 1; i < phi.length; i++) {
            float[] plane = phi[i];
            for (int a = 0; a < labels.length; a++) {
                if (plane[a] < least[a]) {
                    least[a] = plane[a];
                    labels[a] = (byte) i;
                }
            }
        }
        double sum = 0;
        for (float cost : least) {
            sum += cost;
        }
        return sum;
    }

    byte[] round(float[][] y) {
        byte[] labels = new byte[points()];
        Planes.argmax(y, labels.length, labels);
        return labels;
    }

    /** Scores a labelling, keeps a copy if it is the best so far, and returns its energy. */
    double offer(byte[] labels) {
        double energy = energy(labels);
        if (energy < keptEnergy) {
            keptEnergy = energy;
            System.arraycopy(labels, 0, kept, 0, kept.length);
        }
        trace.add(new Solution.Moment((nanoClock.getAsLong() - started) / 1e6, keptEnergy));
        return energy;
    }

    double bestEnergy() {
        return keptEnergy;
    }

    /** Keeps a labelling whatever its energy, for a solver that minimises something else. */
    void replace(byte[] labels) {
        keptEnergy = Double.POSITIVE_INFINITY;
        offer(labels);
    }

    Solution solution(Solution.Stop stop) {
        return new Solution(kept, keptEnergy, stop, List.copyOf(trace));
    }

    /** A labelling's energy, as the lattices measure it. */
    double energy(byte[] labels) {
        double unarySum = 0;
        byte[] columnOfLabel = new byte[phi.length];
        Arrays.fill(columnOfLabel, LabelFilter.ABSENT);
        byte[] columnOf = new byte[labels.length];
        int columns = 0;
        for (int a = 0; a < labels.length; a++) {
            int label = labels[a] & 255;
            unarySum += phi[label][a];
            if (columnOfLabel[label] == LabelFilter.ABSENT) {
                columnOfLabel[label] = (byte) columns++;
            }
            columnOf[a] = columnOfLabel[label];
        }
        return unarySum + filter.disagreement(columnOf, columns);
    }
}
