package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The accelerated PROX-LP: the LP on the labels that are present and the pixels that are uncertain, as in the slides.
 *
 * <p>One departure: large areas are settled first by the LP on a regular sample of the pixels. A kernel sums over
 * hundreds of pixels, so one in sixteen estimates it well. Every pixel then takes its best label given the sample's,
 * and it is uncertain if that choice was close.
 */
final class AcceleratedSchedule {
    /** The sample's spacing in pixels, as a multiple of the narrowest kernel's deviation. */
    private static final double SPACING_PER_DEVIATION = 1.25;
    /** A wider spacing saves little, since the lattice keeps most of its vertices, and it misses thin objects. */
    private static final int MAX_SPACING = 4;
    /** The sample has settled once a step gains less than this share. */
    private static final double SAMPLE_TOLERANCE = 0.1;
    /** Likewise for the uncertain pixels. This trades the last few per cent of energy for time. */
    private static final double FINAL_TOLERANCE = 0.05;
    /** The first steps build the dual from nothing, so what they gain says little. */
    private static final int MIN_STEPS = 3;
    /** A pixel is uncertain if its best label leads by less than this share of what all its edges could cost. */
    private static final float UNCERTAIN_LEAD = 0.5f;
    /** Pixels sliced at a time; their rows stay in the first-level cache. */
    private static final int TILE = 128;

    private final Problem problem;
    private final LabelFilter filter;
    /** The labels that some pixel has. */
    private int[] labelOfPlane;
    /** Each pixel's label, as an index into {@link #labelOfPlane}. */
    private final byte[] planeOf;

    /** Starts from these labels, which the problem must already have been offered. */
    AcceleratedSchedule(Problem problem, byte[] labels) {
        this.problem = problem;
        filter = new LabelFilter(problem.lattices());
        labelOfPlane = IntStream.range(0, problem.phi().length).toArray();
        planeOf = labels.clone();
        dropAbsentLabels();
    }

    /** Solves from the unaries' labels, for an image of this width. */
    Solution.Stop fromUnaries(int width) {
        if (!problem.hasTime()) {
            return Solution.Stop.TIME_LIMIT;
        }
        int[] sample = sample(width, planeOf.length / width);
        float pixelsPerPoint = (float) planeOf.length / sample.length;
        Subproblem coarse = subproblem(sample, Planes.gather(unaries(), sample), pixelsPerPoint);
        iterate(coarse, SAMPLE_TOLERANCE, () -> {});
        Arrays.fill(planeOf, LabelFilter.ABSENT);
        takeLabels(coarse, sample);
        return settleUncertainPixels(pixelsPerPoint);
    }

    /** Solves from another solver's labels, whose large areas are already settled. */
    Solution.Stop fromSettledLabels() {
        return problem.hasTime() ? settleUncertainPixels(1) : Solution.Stop.TIME_LIMIT;
    }

    private int[] sample(int width, int height) {
        double deviation = problem.kernels().stream()
                .mapToDouble(GaussianKernel::pixels)
                .min()
                .orElseThrow();
        int spacing = (int) Math.max(1, Math.min(MAX_SPACING, Math.rint(SPACING_PER_DEVIATION * deviation)));
        int columns = (width + spacing - 1) / spacing;
        int rows = (height + spacing - 1) / spacing;
        int[] sample = new int[columns * rows];
        Arrays.setAll(
                sample,
                i -> Math.min(height - 1, i / columns * spacing + spacing / 2) * width
                        + Math.min(width - 1, i % columns * spacing + spacing / 2));
        return sample;
    }

    private Solution.Stop settleUncertainPixels(float pixelsPerPoint) {
        int[] uncertain = labelEveryPixel(pixelsPerPoint);
        if (uncertain.length == 0 || !problem.hasTime()) {
            offer();
            return uncertain.length == 0 ? Solution.Stop.CONVERGED : Solution.Stop.TIME_LIMIT;
        }
        dropAbsentLabels();
        Subproblem fine = subproblem(uncertain, foldedUnaries(uncertain), 1);
        Solution.Stop stop = iterate(fine, FINAL_TOLERANCE, () -> {
            if (problem.options().traced()) {
                takeLabels(fine, uncertain);
                offer();
            }
        });
        takeLabels(fine, uncertain);
        offer();
        return stop;
    }

    /** Gives every pixel its best label given those that have one, and returns the uncertain pixels. */
    private int[] labelEveryPixel(float pixelsPerPoint) {
        filter.apply(planeOf, labelOfPlane.length, pixelsPerPoint);
        // A pixel of a rare colour may have edges that the sample missed, worth about one of its points.
        float unseenWeight = (pixelsPerPoint - 1)
                * (float) problem.kernels().stream()
                        .mapToDouble(GaussianKernel::weight)
                        .sum();
        float[][] phi = unaries();
        float[] rows = new float[TILE * filter.width()];
        int[] uncertain = new int[planeOf.length];
        int count = 0;
        for (int first = 0; first < planeOf.length; first += TILE) {
            int length = Math.min(TILE, planeOf.length - first);
            filter.slice(first, length, rows);
            for (int i = 0, width = filter.width(); i < length; i++) {
                if (chooseLabel(first + i, phi, rows, i * width, unseenWeight)) {
                    uncertain[count++] = first + i;
                }
            }
        }
        return Arrays.copyOf(uncertain, count);
    }

    /** Labels one pixel from its row of weights, and returns whether it is uncertain. Each edge counts both ways. */
    private boolean chooseLabel(int pixel, float[][] phi, float[] rows, int row, float unseenWeight) {
        float least = Float.MAX_VALUE;
        float next = Float.MAX_VALUE;
        float weight = unseenWeight;
        int best = 0;
        for (int i = 0; i < phi.length; i++) {
            float cost = phi[i][pixel] - 2 * rows[row + i];
            weight += rows[row + i];
            if (cost < least) {
                next = least;
                least = cost;
                best = i;
            } else if (cost < next) {
                next = cost;
            }
        }
        planeOf[pixel] = (byte) best;
        return next - least < UNCERTAIN_LEAD * 2 * weight;
    }

    /** These pixels' unaries, less what each label saves on their edges to all other pixels, which are held. */
    private float[][] foldedUnaries(int[] pixels) {
        byte[] held = planeOf.clone();
        for (int pixel : pixels) {
            held[pixel] = LabelFilter.ABSENT;
        }
        filter.apply(held, labelOfPlane.length, 1);
        float[][] phi = Planes.gather(unaries(), pixels);
        float[] row = new float[filter.width()];
        for (int a = 0; a < pixels.length; a++) {
            filter.slice(pixels[a], 1, row);
            for (int i = 0; i < phi.length; i++) {
                phi[i][a] -= 2 * row[i];
            }
        }
        return phi;
    }

    private Subproblem subproblem(int[] pixels, float[][] phi, float pixelsPerPoint) {
        byte[] start = new byte[pixels.length];
        for (int a = 0; a < pixels.length; a++) {
            start[a] = planeOf[pixels[a]];
        }
        List<Lattice> lattices = problem.lattices().stream()
                .map(lattice -> lattice.select(pixels, pixelsPerPoint))
                .toList();
        return new Subproblem(phi, lattices, start, problem.options().levels());
    }

    private Solution.Stop iterate(Subproblem subproblem, double tolerance, Runnable afterStep) {
        for (int steps = 1; steps <= ProximalSchedule.MAX_STEPS && problem.hasTime(); steps++) {
            if (subproblem.step() < tolerance && steps >= MIN_STEPS) {
                return Solution.Stop.CONVERGED;
            }
            afterStep.run();
        }
        return problem.cutShort();
    }

    private void takeLabels(Subproblem subproblem, int[] pixels) {
        for (int a = 0; a < pixels.length; a++) {
            planeOf[pixels[a]] = subproblem.planeOf(a);
        }
    }

    private float[][] unaries() {
        return Planes.pick(problem.phi(), labelOfPlane);
    }

    private void dropAbsentLabels() {
        boolean[] present = new boolean[labelOfPlane.length];
        for (byte plane : planeOf) {
            present[plane & 255] = true;
        }
        int[] kept = IntStream.range(0, present.length).filter(i -> present[i]).toArray();
        byte[] renumbered = new byte[present.length];
        for (int i = 0; i < kept.length; i++) {
            renumbered[kept[i]] = (byte) i;
        }
        for (int a = 0; a < planeOf.length; a++) {
            planeOf[a] = renumbered[planeOf[a] & 255];
        }
        labelOfPlane = Arrays.stream(kept).map(i -> labelOfPlane[i]).toArray();
    }

    private void offer() {
        byte[] labels = new byte[planeOf.length];
        for (int a = 0; a < labels.length; a++) {
            labels[a] = (byte) labelOfPlane[planeOf[a] & 255];
        }
        problem.offer(labels);
    }
}
