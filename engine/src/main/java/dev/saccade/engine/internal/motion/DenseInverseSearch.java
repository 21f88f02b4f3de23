package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Optical flow by dense inverse search (Kroeger, Timofte, Dai and Van Gool, 2016). OpenCV has the method too, but in a
 * library that needs GTK. A workspace for one image size and one thread.
 *
 * <p>Departures: there is no variational refinement, and each patch tries two more initial displacements. One is the
 * camera's fitted motion, which suits textureless areas such as road and sky. The other is the caller's guess, which
 * keeps up with small, fast objects.
 */
public final class DenseInverseSearch {
    /** Patches overlap by a quarter. An overlap of half cost twice as much and gave the same masks. */
    private static final int STRIDE = 6;
    /** The weight of the coarser level's flow in a pixel's average, where a well-matched patch has weight 1. */
    private static final float COARSER_LEVEL_WEIGHT = 1e-3f;
    /** The shortest side of the coarsest pyramid level: slightly more than one patch. */
    private static final int MIN_SIDE = 10;

    private final List<PyramidLevel> current = new ArrayList<>();
    private final List<PyramidLevel> previous = new ArrayList<>();
    private final List<Flow> flows = new ArrayList<>();
    private final List<Flow> weightedSums = new ArrayList<>();
    private final PatchMatcher patch = new PatchMatcher();
    private final AffineMotionFit camera = new AffineMotionFit();
    private final float[] weights;
    private final float[] aboveX;
    private final float[] aboveY;
    private final float[] residual;

    /** Prepares for images of this size, which is at least 16 by 16. */
    public DenseInverseSearch(Size size) {
        for (Size level = size;
                flows.isEmpty() || Math.min(level.width(), level.height()) >= MIN_SIDE;
                level = level.half()) {
            current.add(new PyramidLevel(level));
            previous.add(new PyramidLevel(level));
            flows.add(Flow.zero(level));
            weightedSums.add(Flow.zero(level));
        }
        weights = new float[size.area()];
        aboveX = new float[size.width()];
        aboveY = new float[size.width()];
        residual = new float[size.area()];
    }

    /**
     * Finds where each pixel of {@code now} was in {@code before}. The next call overwrites the result.
     *
     * @param guess a flow of any size, in its own pixels
     */
    public Flow estimate(byte[] before, byte[] now, Flow guess) {
        load(previous, before);
        load(current, now);
        camera.reset();
        int coarsest = flows.size() - 1;
        Arrays.fill(flows.get(coarsest).x(), 0);
        Arrays.fill(flows.get(coarsest).y(), 0);
        for (int level = coarsest; level > 0; level--) {
            search(level, flows.get(level), guess, null);
            camera.solve();
            flows.get(level - 1).upsampleFrom(flows.get(level));
        }
        search(0, flows.get(0), guess, null);
        return flows.get(0);
    }

    /** Improves a nearly correct flow in place, at full resolution and only in the given tiles. */
    void refine(byte[] before, byte[] now, Flow flow, BoundaryTiles onlyIn) {
        previous.get(0).load(before);
        current.get(0).load(now);
        search(0, flow, null, onlyIn);
    }

    private static void load(List<PyramidLevel> pyramid, byte[] grey) {
        pyramid.get(0).load(grey);
        for (int level = 1; level < pyramid.size(); level++) {
            pyramid.get(level).downsampleFrom(pyramid.get(level - 1));
        }
    }

    private void search(int level, Flow flow, @Nullable Flow guess, @Nullable BoundaryTiles onlyIn) {
        Flow sums = weightedSums.get(level);
        int width = flow.size().width();
        int height = flow.size().height();
        Arrays.fill(weights, 0, width * height, COARSER_LEVEL_WEIGHT);
        inherit(flow.x(), sums.x());
        inherit(flow.y(), sums.y());
        Arrays.fill(aboveX, Float.NaN);
        for (int y = 0; y < height - PatchMatcher.SIDE + STRIDE; y += STRIDE) {
            for (int x = 0; x < width - PatchMatcher.SIDE + STRIDE; x += STRIDE) {
                int left = Math.min(x, width - PatchMatcher.SIDE);
                int top = Math.min(y, height - PatchMatcher.SIDE);
                if (onlyIn != null && !onlyIn.contains(left + PatchMatcher.SIDE / 2, top + PatchMatcher.SIDE / 2)) {
                    aboveX[x] = Float.NaN;
                    continue;
                }
                match(level, flow, left, top, x, guess);
                aboveX[x] = patch.x();
                aboveY[x] = patch.y();
                densify(sums, top * width + left);
            }
        }
        divide(sums.x(), flow.x());
        divide(sums.y(), flow.y());
    }

    private static void inherit(float[] flow, float[] sums) {
        for (int at = 0; at < flow.length; at++) {
            sums[at] = COARSER_LEVEL_WEIGHT * flow[at];
        }
    }

    private void divide(float[] sums, float[] flow) {
        for (int at = 0; at < flow.length; at++) {
            flow[at] = sums[at] / weights[at];
        }
    }

    /**
     * Matches one patch: tries several initial displacements and refines the best. Among them are the results of the
     * patches to the left and above (NaN if there is none). The patches to the right and below are not matched yet, so
     * the coarser level's flow is used for them.
     */
    private void match(int level, Flow flow, int left, int top, int above, @Nullable Flow guess) {
        int beside = Math.max(0, above - STRIDE);
        PyramidLevel before = previous.get(level);
        int width = flow.size().width();
        int height = flow.size().height();
        int centre = (top + PatchMatcher.SIDE / 2) * width + left + PatchMatcher.SIDE / 2;
        float atX = (left + PatchMatcher.SIDE / 2f) / width;
        float atY = (top + PatchMatcher.SIDE / 2f) / height;
        patch.setTemplate(current.get(level), left, top);
        patch.propose(before, flow.x()[centre], flow.y()[centre]);
        patch.propose(before, aboveX[beside], aboveY[beside]);
        patch.propose(before, aboveX[above], aboveY[above]);
        if (guess != null) {
            patch.propose(before, width * camera.displacement(0, atX, atY), height * camera.displacement(1, atX, atY));
            int guessed = ((int) (atY * guess.size().height())) * guess.size().width()
                    + (int) (atX * guess.size().width());
            float scale = (float) width / guess.size().width();
            patch.propose(before, scale * guess.x()[guessed], scale * guess.y()[guessed]);
        }
        int right = centre + Math.min(PatchMatcher.SIDE, width - 1 - left - PatchMatcher.SIDE / 2);
        int below = centre + Math.min(PatchMatcher.SIDE, height - 1 - top - PatchMatcher.SIDE / 2) * width;
        patch.propose(before, flow.x()[right], flow.y()[right]);
        patch.propose(before, flow.x()[below], flow.y()[below]);
        patch.refine(before);
        if (level > 0) {
            camera.add(atX, atY, patch.x() / width, patch.y() / height, patch.confidence());
        }
    }

    /**
     * Adds the patch's displacement to the weighted average of each pixel under it. A pixel that matches well gets more
     * weight.
     */
    private void densify(Flow sums, int corner) {
        float[] sumX = sums.x();
        float[] sumY = sums.y();
        for (int row = 0; row < PatchMatcher.SIDE; row++) {
            int first = corner + row * sums.size().width();
            for (int column = 0; column < PatchMatcher.SIDE; column++) {
                float weight = 1 / (1 + patch.error(row * PatchMatcher.SIDE + column));
                sumX[first + column] += weight * patch.x();
                sumY[first + column] += weight * patch.y();
                weights[first + column] += weight;
            }
        }
    }

    /**
     * The photometric error of the last flow, with any global change of exposure removed. The next call overwrites it.
     */
    public FlowResidual residual() {
        PyramidLevel now = current.get(0);
        PyramidLevel before = previous.get(0);
        Flow flow = flows.get(0);
        Size size = flow.size();
        double exposureChange = 0;
        double brightness = 0;
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                float value = now.pixels()[now.index(x, y)];
                residual[at] = value - before.at(x + flow.x()[at], y + flow.y()[at]);
                exposureChange += residual[at];
                brightness += value;
            }
        }
        float meanExposureChange = (float) (exposureChange / size.area());
        float meanBrightness = (float) (brightness / size.area());
        double totalResidual = 0;
        double contrast = 0;
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                residual[at] = Math.abs(residual[at] - meanExposureChange);
                totalResidual += residual[at];
                contrast += Math.abs(now.pixels()[now.index(x, y)] - meanBrightness);
            }
        }
        return new FlowResidual(
                size,
                residual,
                (float) (totalResidual / size.area()),
                (float) (contrast / size.area()),
                meanExposureChange);
    }
}
