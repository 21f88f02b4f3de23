package dev.saccade.bench;

import dev.saccade.inference.dense.DenseCrf;
import dev.saccade.inference.dense.GaussianKernel;
import dev.saccade.inference.dense.Solution;
import dev.saccade.inference.dense.Solver;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A whole solve, lattices included, on a generated street with noisy unaries. Compare runs with and without the Vector
 * API.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class DenseCrfBenchmark {
    @Param({"MF", "PROX_LP_ACC"})
    public Solver solver;

    /** The image has this many times the 68,160 pixels of the authors' sample. */
    @Param("1")
    public int size;

    @Param("21")
    public int labels;

    private DenseCrf crf;

    /** A larger image repeats the street, so that every size has the same work in each pixel. */
    @Setup
    public void makeProblem() {
        Picture street = new Drive(1, 320, 213).at(0);
        int area = street.labels().length;
        byte[] colours = new byte[3 * area * size];
        float[] costs = new float[area * size * labels];
        Random random = new Random(1);
        Arrays.fill(costs, 1);
        for (int at = 0; at < area * size; at++) {
            System.arraycopy(street.bgr(), 3 * (at % area), colours, 3 * at, 3);
            costs[at * labels + (random.nextInt(10) == 0 ? random.nextInt(labels) : street.labels()[at % area])] = 0;
        }
        crf = new DenseCrf(
                320,
                213 * size,
                colours,
                costs,
                List.of(GaussianKernel.spatial(3.5, 0.02), GaussianKernel.bilateral(31, 8, 0.02)));
    }

    @Benchmark
    public Solution solve() {
        return crf.solve(solver);
    }
}
