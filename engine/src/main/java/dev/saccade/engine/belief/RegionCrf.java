package dev.saccade.engine.belief;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.GreyPng;
import dev.saccade.engine.image.Size;
import dev.saccade.inference.active.RegionGraph;
import dev.saccade.inference.active.Slic;
import dev.saccade.inference.active.Unaries;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The belief as a CRF over superpixels, whose unaries are Gaussians. A workspace for one grid and one thread. */
public final class RegionCrf {
    /** The paper's number for a photograph. */
    private static final int REGIONS = 800;
    /** The CRF takes the classes that cover most of the frame, so its cost does not grow with the model's. */
    public static final int MOST_LABELS = 12;
    /** By mean share: minus its logarithm, with a floor of 1% because a network is never as sure as it says. */
    private static final float[] COST = new float[Cells.WHOLE + 1];

    static {
        for (int share = 0; share < COST.length; share++) {
            COST[share] = (float) -StrictMath.log(0.01 + (double) share / Cells.WHOLE);
        }
    }

    private final Size grid;
    private final Size coarse;
    private final Slic slic;
    private final byte[][] colours;
    private final Unaries unaries;
    private final int[] labels;
    private final int[] sizes;
    private final int[] classOf = new int[MOST_LABELS];
    private final int[] labelOf = new int[256];
    private final int[] mass = new int[256];

    private final float sigma;
    private List<Hint> hints = List.of();

    /** Regions are cut on every second cell of the grid. {@code sigma} is a unary's deviation at unit variance. */
    public RegionCrf(Size grid, float sigma) {
        this.grid = grid;
        this.sigma = sigma;
        coarse = grid.half();
        slic = new Slic(coarse.width(), coarse.height(), Math.min(REGIONS, coarse.area() / 12));
        colours = new byte[3][coarse.area()];
        unaries = new Unaries(slic.graph().size(), MOST_LABELS);
        labels = new int[slic.graph().size()];
        sizes = new int[labels.length];
    }

    /** Cuts a frame into regions, starting from the last frame's centres if there are any, and returns the centres. */
    public short[] cut(byte[][] lab, short[] lastCentres) {
        for (int channel = 0; channel < 3; channel++) {
            for (int y = 0, at = 0; y < coarse.height(); y++) {
                for (int x = 0; x < coarse.width(); x++) {
                    colours[channel][at++] = lab[channel][2 * (y * grid.width() + x)];
                }
            }
        }
        boolean fresh = lastCentres.length != labels.length * Slic.CENTRE_SIZE;
        short[] centres = fresh ? slic.seed(colours) : lastCentres;
        slic.segment(colours, centres, fresh ? 3 : 1);
        return centres;
    }

    /** Takes the unaries from a belief, and the starting labels from its carried classes. */
    public void start(long[] view, Belief belief, List<Hint> inForce) {
        hints = inForce;
        chooseClasses(view);
        read(view, belief);
        float[][] means = unaries.means();
        for (int region = 0; region < labels.length; region++) {
            int best = 0;
            for (int label = 1; label < unaries.labelCount(); label++) {
                best = means[label][region] < means[best][region] ? label : best;
            }
            labels[region] = best;
        }
    }

    private void chooseClasses(long[] view) {
        Arrays.fill(mass, 0);
        // Every seventh cell is enough to rank the classes, and 7 divides no usual width.
        for (int at = 0; at < view.length; at += 7) {
            mass[Cells.label(view[at], 0)]++;
        }

        hints.forEach(hint -> mass[hint.label()] += view.length);
        Arrays.fill(labelOf, -1);
        int count = 0;
        for (; count < MOST_LABELS; count++) {
            int most = 0;
            for (int id = 1; id < mass.length; id++) {
                most = mass[id] > mass[most] ? id : most;
            }
            // A spare label stands for anything new, or a frame of one class could never be in doubt.
            if (mass[most] == 0) {
                classOf[count++] = -1;
                break;
            }
            classOf[count] = most;
            labelOf[most] = count;
            mass[most] = 0;
        }
        unaries.setLabelCount(count);
    }

    /** Takes the unaries again, after new evidence. */
    public void read(long[] view, Belief belief) {
        float[][] means = unaries.means();
        float[] deviations = unaries.deviations();
        for (float[] plane : means) {
            Arrays.fill(plane, 0);
        }
        Arrays.fill(deviations, 0);
        Arrays.fill(sizes, 0);
        int[] regionOf = slic.regionOf();
        for (int y = 0, at = 0; y < coarse.height(); y++) {
            for (int x = 0; x < coarse.width(); x++, at++) {
                int region = regionOf[at];
                int cell = 2 * (y * grid.width() + x);
                sizes[region]++;
                deviations[region] += belief.variance()[cell] & 255;
                for (long rest = view[cell]; rest != 0; rest >>>= 16) {
                    int label = labelOf[Cells.label(rest, 0)];
                    if (label >= 0) {
                        means[label][region] += Cells.share(rest, 0);
                    }
                }
            }
        }
        for (int region = 0; region < sizes.length; region++) {
            float perCell = 1f / Math.max(1, sizes[region]);
            deviations[region] = sigma * (float) Math.sqrt((deviations[region] + 1) * perCell / Belief.VARIANCE_UNIT);
            for (int label = 0; label < unaries.labelCount(); label++) {
                means[label][region] = COST[(int) (means[label][region] * perCell)];
            }
        }
        hints.forEach(this::clamp);
    }

    /** A person's word is a known unary that no edges outweigh. */
    private void clamp(Hint hint) {
        int cell = hint.cell(grid);
        int region = regionAt(cell % grid.width(), cell / grid.width());
        unaries.deviations()[region] = 0;
        for (int label = 0; label < unaries.labelCount(); label++) {
            unaries.means()[label][region] = classOf[label] == hint.label() ? 0 : 10 * COST[0];
        }
    }

    /** A picture in which neighbouring regions differ, as a PNG file. */
    public byte[] toPng(GreyPng png) {
        byte[] ids = new byte[coarse.area()];
        for (int at = 0; at < ids.length; at++) {
            ids[at] = (byte) slic.regionOf()[at];
        }
        return png.encode(coarse, ids);
    }

    /** A cell near the middle of a region, or null if the region is empty. */
    public @Nullable Box cellIn(int region) {
        int[] cells = IntStream.range(0, coarse.area())
                .filter(at -> slic.regionOf()[at] == region)
                .toArray();
        return cells.length == 0
                ? null
                : new Box(
                        2 * (cells[cells.length / 2] % coarse.width()),
                        2 * (cells[cells.length / 2] / coarse.width()),
                        1,
                        1);
    }

    /** The region that a cell lies in. */
    public int regionAt(int x, int y) {
        return slic.regionOf()[
                Math.min(y >> 1, coarse.height() - 1) * coarse.width() + Math.min(x >> 1, coarse.width() - 1)];
    }

    /** The class that the region MAP gives a cell, or -1 if that is the spare label. */
    public int classAt(int x, int y) {
        return classOf[labels[regionAt(x, y)]];
    }

    /** The graph. */
    public RegionGraph graph() {
        return slic.graph();
    }

    /** The unaries. */
    public Unaries unaries() {
        return unaries;
    }

    /** Each region's label, for the solver to overwrite. */
    public int[] labels() {
        return labels;
    }
}
