package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.kernel.FlowSums;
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
    private final List<FlowSums> weightedSums = new ArrayList<>();
    private final PatchMatcher patch = new PatchMatcher();
    private final AffineMotionFit camera = new AffineMotionFit();
    private final float[] aboveX;
    private final float[] aboveY;
    private final ResidualMeter residuals;

    /** Chooses the patches to match. The others keep the flow that they had. */
    @FunctionalInterface
    private interface PatchFilter {
        /** Whether to match the patch with this top left corner, in the pixels of its pyramid level. */
        boolean accepts(int level, int left, int top);
    }

    /** Prepares for images of this size, which is at least 16 by 16. */
    public DenseInverseSearch(Size size) {
        for (Size level = size;
                flows.isEmpty() || Math.min(level.width(), level.height()) >= MIN_SIDE;
                level = level.half()) {
            current.add(new PyramidLevel(level));
            previous.add(new PyramidLevel(level));
            flows.add(Flow.zero(level));
            weightedSums.add(new FlowSums(level.width(), level.height()));
        }
        aboveX = new float[size.width()];
        aboveY = new float[size.width()];
        residuals = new ResidualMeter(size);
    }

    /**
     * Finds where each pixel of {@code now} was in {@code before}. The next call overwrites the result.
     *
     * @param guess a flow of any size, in its own pixels
     */
    public Flow estimate(byte[] before, byte[] now, Flow guess) {
        return estimate(before, now, guess, (level, left, top) -> true, /* cameraMoves= */ true);
    }

    /** The same for images half as fine as the tiles' grid. Outside the changed tiles the flow is zero. */
    Flow estimate(byte[] before, byte[] now, Flow guess, ChangedTiles changed) {
        if (changed.fraction() == 1) {
            return estimate(before, now, guess);
        }
        PatchFilter touchesChange = (level, left, top) -> {
            int cells = 2 << level;
            return changed.tiles()
                    .intersects(
                            cells * left,
                            cells * top,
                            cells * (left + PatchMatcher.SIDE),
                            cells * (top + PatchMatcher.SIDE));
        };
        Flow flow = estimate(before, now, guess, touchesChange, /* cameraMoves= */ false);
        changed.tiles().forEachGap((start, end, y) -> flow.clear(start / 2, end / 2, y / 2));
        return flow;
    }

    private Flow estimate(byte[] before, byte[] now, Flow guess, PatchFilter filter, boolean cameraMoves) {
        load(previous, before);
        load(current, now);
        camera.reset();
        int coarsest = flows.size() - 1;
        Arrays.fill(flows.get(coarsest).x(), 0);
        Arrays.fill(flows.get(coarsest).y(), 0);
        for (int level = coarsest; level > 0; level--) {
            search(level, flows.get(level), guess, filter);
            if (cameraMoves) {
                camera.solve();
            }
            flows.get(level - 1).upsampleFrom(flows.get(level));
        }
        search(0, flows.get(0), guess, filter);
        return flows.get(0);
    }

    /** Improves a nearly correct flow in place, at full resolution and only in the given tiles. */
    void refine(byte[] before, byte[] now, Flow flow, BoundaryTiles onlyIn) {
        previous.get(0).load(before);
        current.get(0).load(now);
        int half = PatchMatcher.SIDE / 2;
        search(0, flow, null, (level, left, top) -> onlyIn.contains(left + half, top + half));
    }

    private static void load(List<PyramidLevel> pyramid, byte[] grey) {
        pyramid.get(0).load(grey);
        for (int level = 1; level < pyramid.size(); level++) {
            pyramid.get(level).downsampleFrom(pyramid.get(level - 1));
        }
    }

    private void search(int level, Flow flow, @Nullable Flow guess, PatchFilter filter) {
        FlowSums sums = weightedSums.get(level);
        int width = flow.size().width();
        int height = flow.size().height();
        Arrays.fill(sums.weights(), COARSER_LEVEL_WEIGHT);
        inherit(flow.x(), sums.x());
        inherit(flow.y(), sums.y());
        Arrays.fill(aboveX, Float.NaN);
        for (int y = 0; y < height - PatchMatcher.SIDE + STRIDE; y += STRIDE) {
            for (int x = 0; x < width - PatchMatcher.SIDE + STRIDE; x += STRIDE) {
                int left = Math.min(x, width - PatchMatcher.SIDE);
                int top = Math.min(y, height - PatchMatcher.SIDE);
                if (!filter.accepts(level, left, top)) {
                    aboveX[x] = Float.NaN;
                    continue;
                }
                match(level, flow, left, top, x, guess);
                aboveX[x] = patch.x();
                aboveY[x] = patch.y();
                patch.addTo(sums);
            }
        }
        divide(sums.x(), sums.weights(), flow.x());
        divide(sums.y(), sums.weights(), flow.y());
    }

    private static void inherit(float[] flow, float[] sums) {
        for (int at = 0; at < flow.length; at++) {
            sums[at] = COARSER_LEVEL_WEIGHT * flow[at];
        }
    }

    private static void divide(float[] sums, float[] weights, float[] flow) {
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
     * The photometric error of the last flow, with any global change of exposure removed. The next call overwrites it.
     */
    public FlowResidual residual() {
        return residuals.measure(previous.get(0), current.get(0), flows.get(0));
    }
}
