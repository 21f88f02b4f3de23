package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.inference.active.RegionGraph;
import dev.saccade.inference.active.Slic;
import dev.saccade.inference.active.Unaries;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The CRF that Active MAP works on. Its nodes are SLIC superpixels, called regions, and its unaries are Gaussians whose
 * means and deviations come from the posterior. A workspace for one grid and one thread.
 */
final class RegionCrf {
    /** The number of superpixels that the paper uses for a photograph. */
    private static final int REGIONS = 800;
    /**
     * The CRF's labels are the classes that cover most of the frame, so its cost does not grow with the model's
     * classes.
     */
    static final int MAX_LABELS = 12;

    /** What the spare label stands for. */
    static final int OTHER_CLASS = -1;
    /**
     * A unary's mean, by a region's mean probability: minus its logarithm, with a floor of 1% because networks are
     * overconfident.
     */
    private static final float[] COST = new float[PackedCell.CERTAIN + 1];

    static {
        for (int probability = 0; probability < COST.length; probability++) {
            COST[probability] = (float) -StrictMath.log(0.01 + (double) probability / PackedCell.CERTAIN);
        }
    }

    /** A region is in doubt if its cells' mean chance of being right is below this. */
    private static final float DOUBT = 0.7f * 255;

    private final Size grid;
    private final Size coarse;
    private final Slic slic;
    private final byte[][] colours;
    private final Unaries unaries;
    private final int[] labels;
    private final int[] sizes;
    private final int[] classOf = new int[MAX_LABELS];
    private final int[] labelOf = new int[256];
    private final int[] cellCounts = new int[256];

    private final float sigma;

    /**
     * Superpixels are computed on every second cell of the grid. {@code sigma} is a unary's deviation at unit variance.
     */
    RegionCrf(Size grid, float sigma) {
        this.grid = grid;
        this.sigma = sigma;
        coarse = grid.half();
        slic = new Slic(coarse.width(), coarse.height(), Math.min(REGIONS, coarse.area() / 12));
        colours = new byte[3][coarse.area()];
        unaries = new Unaries(slic.graph().size(), MAX_LABELS);
        labels = new int[slic.graph().size()];
        sizes = new int[labels.length];
    }

    /**
     * Divides a frame into superpixels, starting from the last frame's centres if there are any, and returns the new
     * centres.
     */
    short[] segment(byte[][] lab, short[] lastCentres) {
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

    /** Chooses the labels, sets the unaries, and starts each region at its cheapest label. */
    void initialise(Posterior posterior) {
        chooseClasses(posterior.cells());
        updateUnaries(posterior);
        float[][] means = unaries.means();
        for (int region = 0; region < labels.length; region++) {
            int best = 0;
            for (int label = 1; label < unaries.labelCount(); label++) {
                best = means[label][region] < means[best][region] ? label : best;
            }
            labels[region] = best;
        }
    }

    private void chooseClasses(CellPlanes cells) {
        Arrays.fill(cellCounts, 0);
        // Every seventh cell is enough to rank the classes, and 7 divides no usual width.
        for (int at = 0; at < cells.count(); at += 7) {
            cellCounts[cells.label(at)]++;
        }

        Arrays.fill(labelOf, -1);
        int count = 0;
        for (; count < MAX_LABELS; count++) {
            int largest = 0;
            for (int id = 1; id < cellCounts.length; id++) {
                largest = cellCounts[id] > cellCounts[largest] ? id : largest;
            }
            // One spare label stands for any class not yet seen. Without it, a frame of one class could never be
            // uncertain.
            if (cellCounts[largest] == 0) {
                classOf[count++] = OTHER_CLASS;
                break;
            }
            classOf[count] = largest;
            labelOf[largest] = count;
            cellCounts[largest] = 0;
        }
        unaries.setLabelCount(count);
    }

    /** Sets the unaries from a posterior, keeping the labels. */
    private void updateUnaries(Posterior posterior) {
        float[][] means = unaries.means();
        float[] deviations = unaries.deviations();
        for (float[] plane : means) {
            Arrays.fill(plane, 0);
        }
        Arrays.fill(deviations, 0);
        Arrays.fill(sizes, 0);
        int[] regionOf = slic.regionOf();
        CellPlanes cells = posterior.cells();
        byte[] variance = posterior.variance();
        for (int y = 0, at = 0; y < coarse.height(); y++) {
            for (int x = 0; x < coarse.width(); x++, at++) {
                int region = regionOf[at];
                int cell = 2 * (y * grid.width() + x);
                sizes[region]++;
                deviations[region] += variance[cell] & 255;
                for (long rest = cells.get(cell); rest != 0; rest >>>= 16) {
                    int label = labelOf[PackedCell.label(rest, 0)];
                    if (label >= 0) {
                        means[label][region] += PackedCell.probability(rest, 0);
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
    }

    /** A picture in which neighbouring regions have different values. */
    GreyImage picture() {
        byte[] ids = new byte[coarse.area()];
        for (int at = 0; at < ids.length; at++) {
            ids[at] = (byte) slic.regionOf()[at];
        }
        return new GreyImage(coarse, ids);
    }

    /**
     * The cell to ask a person about: in the best-scored region of those in doubt, the one in doubt that is nearest to the
     * middle. {@code confidence} has each cell's chance of being right, out of 255.
     */
    Optional<Box> doubtfulCell(float[] scores, byte[] confidence) {
        int[] regionOf = slic.regionOf();
        IntUnaryOperator sureness =
                at -> confidence[2 * (at / coarse.width() * grid.width() + at % coarse.width())] & 255;
        int[] sums = new int[sizes.length];
        for (int at = 0; at < coarse.area(); at++) {
            sums[regionOf[at]] += sureness.applyAsInt(at);
        }
        return IntStream.range(0, sizes.length)
                // A sliver along an edge is always in doubt, and an answer there changes next to nothing.
                .filter(region -> sizes[region] * sizes.length >= coarse.area() && sums[region] < DOUBT * sizes[region])
                .boxed()
                .max(Comparator.comparingDouble(region -> scores[region]))
                .map(region -> IntStream.range(0, coarse.area())
                        .filter(at -> regionOf[at] == region && sureness.applyAsInt(at) < DOUBT)
                        .toArray())
                .map(cells -> cells[cells.length / 2])
                .map(at -> new Box(2 * (at % coarse.width()), 2 * (at / coarse.width()), 1, 1));
    }

    /** The region that a cell lies in. */
    int regionAt(int x, int y) {
        return slic.regionOf()[
                Math.min(y >> 1, coarse.height() - 1) * coarse.width() + Math.min(x >> 1, coarse.width() - 1)];
    }

    /** The class that a label stands for, or {@link #OTHER_CLASS}. */
    int classOf(int label) {
        return classOf[label];
    }

    /** The graph. */
    RegionGraph graph() {
        return slic.graph();
    }

    /** The unaries. */
    Unaries unaries() {
        return unaries;
    }

    /** Each region's label, for the solver to overwrite. */
    int[] labels() {
        return labels;
    }
}
