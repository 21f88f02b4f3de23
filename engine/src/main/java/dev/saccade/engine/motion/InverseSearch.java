package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Dense inverse search (Kroeger, Timofte, Dai and Van Gool, 2016), without its variational refinement. Each patch
 * also tries two more starts: the camera's fitted motion, which carries a bare road or sky along with the scene, and
 * the caller's guess, which keeps up with a small, fast object.
 * OpenCV has the method too, but in a library that needs GTK. A workspace for one size and one thread.
 */
public final class InverseSearch {
    /** Patches overlap by a quarter; by half cost twice as much and gave the same masks. */
    private static final int STRIDE = 6;
    /** The weight, against a well-matched patch's 1, with which a pixel keeps the flow of the level above. */
    private static final float INHERITED = 1e-3f;
    /** The least side of the coarsest level: a little over a patch. */
    private static final int LEAST_SIDE = 10;

    private final List<Layer> present = new ArrayList<>();
    private final List<Layer> previous = new ArrayList<>();
    private final List<Flow> flows = new ArrayList<>();
    private final List<Flow> votes = new ArrayList<>();
    private final Patch patch = new Patch();
    private final CameraMotion camera = new CameraMotion();
    private final float[] weights;
    private final float[] aboveX;
    private final float[] aboveY;
    private final float[] residual;

    /** Prepares for images of this size, which is at least 16 by 16. */
    public InverseSearch(Size size) {
        for (Size level = size;
                flows.isEmpty() || Math.min(level.width(), level.height()) >= LEAST_SIDE;
                level = level.half()) {
            present.add(new Layer(level));
            previous.add(new Layer(level));
            flows.add(Flow.still(level));
            votes.add(Flow.still(level));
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
        load(present, now);
        camera.reset();
        int coarsest = flows.size() - 1;
        Arrays.fill(flows.get(coarsest).x(), 0);
        Arrays.fill(flows.get(coarsest).y(), 0);
        for (int level = coarsest; level > 0; level--) {
            search(level, flows.get(level), guess, null);
            camera.solve();
            flows.get(level - 1).enlarge(flows.get(level));
        }
        search(0, flows.get(0), guess, null);
        return flows.get(0);
    }

    /** Improves a flow that is nearly right, at full resolution and only in focus. */
    void refine(byte[] before, byte[] now, Flow flow, Focus focus) {
        previous.get(0).load(before);
        present.get(0).load(now);
        search(0, flow, null, focus);
    }

    private static void load(List<Layer> pyramid, byte[] grey) {
        pyramid.get(0).load(grey);
        for (int level = 1; level < pyramid.size(); level++) {
            pyramid.get(level).halve(pyramid.get(level - 1));
        }
    }

    private void search(int level, Flow flow, @Nullable Flow guess, @Nullable Focus focus) {
        Flow sums = votes.get(level);
        int width = flow.size().width();
        int height = flow.size().height();
        Arrays.fill(weights, 0, width * height, INHERITED);
        inherit(flow.x(), sums.x());
        inherit(flow.y(), sums.y());
        Arrays.fill(aboveX, Float.NaN);
        for (int y = 0; y < height - Patch.SIDE + STRIDE; y += STRIDE) {
            for (int x = 0; x < width - Patch.SIDE + STRIDE; x += STRIDE) {
                int left = Math.min(x, width - Patch.SIDE);
                int top = Math.min(y, height - Patch.SIDE);
                if (focus != null && !focus.wants(left + Patch.SIDE / 2, top + Patch.SIDE / 2)) {
                    aboveX[x] = Float.NaN;
                    continue;
                }
                match(level, flow, left, top, x, guess);
                aboveX[x] = patch.x();
                aboveY[x] = patch.y();
                vote(sums, top * width + left);
            }
        }
        divide(sums.x(), flow.x());
        divide(sums.y(), flow.y());
    }

    private static void inherit(float[] flow, float[] sums) {
        for (int at = 0; at < flow.length; at++) {
            sums[at] = INHERITED * flow[at];
        }
    }

    private void divide(float[] sums, float[] flow) {
        for (int at = 0; at < flow.length; at++) {
            flow[at] = sums[at] / weights[at];
        }
    }

    /**
     * Tries the starts and refines the best. NaN marks no patch; for those to the right and below, which are yet to
     * come, the level above stands in.
     */
    private void match(int level, Flow flow, int left, int top, int above, @Nullable Flow guess) {
        int beside = Math.max(0, above - STRIDE);
        Layer before = previous.get(level);
        int width = flow.size().width();
        int height = flow.size().height();
        int centre = (top + Patch.SIDE / 2) * width + left + Patch.SIDE / 2;
        float atX = (left + Patch.SIDE / 2f) / width;
        float atY = (top + Patch.SIDE / 2f) / height;
        patch.cut(present.get(level), left, top);
        patch.propose(before, flow.x()[centre], flow.y()[centre]);
        patch.propose(before, aboveX[beside], aboveY[beside]);
        patch.propose(before, aboveX[above], aboveY[above]);
        if (guess != null) {
            patch.propose(before, width * camera.move(0, atX, atY), height * camera.move(1, atX, atY));
            int guessed = ((int) (atY * guess.size().height())) * guess.size().width()
                    + (int) (atX * guess.size().width());
            float scale = (float) width / guess.size().width();
            patch.propose(before, scale * guess.x()[guessed], scale * guess.y()[guessed]);
        }
        int right = centre + Math.min(Patch.SIDE, width - 1 - left - Patch.SIDE / 2);
        int below = centre + Math.min(Patch.SIDE, height - 1 - top - Patch.SIDE / 2) * width;
        patch.propose(before, flow.x()[right], flow.y()[right]);
        patch.propose(before, flow.x()[below], flow.y()[below]);
        patch.refine(before);
        if (level > 0) {
            camera.add(atX, atY, patch.x() / width, patch.y() / height, patch.trust());
        }
    }

    /** Each pixel takes the mean of the patches over it, weighted by how well they match at that pixel. */
    private void vote(Flow sums, int corner) {
        float[] sumX = sums.x();
        float[] sumY = sums.y();
        for (int row = 0; row < Patch.SIDE; row++) {
            int first = corner + row * sums.size().width();
            for (int column = 0; column < Patch.SIDE; column++) {
                float weight = 1 / (1 + patch.error(row * Patch.SIDE + column));
                sumX[first + column] += weight * patch.x();
                sumY[first + column] += weight * patch.y();
                weights[first + column] += weight;
            }
        }
    }

    /** What the last flow leaves unexplained, after any change of exposure. The next call overwrites it. */
    public Residual residual() {
        Layer now = present.get(0);
        Layer before = previous.get(0);
        Flow flow = flows.get(0);
        Size size = flow.size();
        double shift = 0;
        double brightness = 0;
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                float value = now.pixels()[now.index(x, y)];
                residual[at] = value - before.at(x + flow.x()[at], y + flow.y()[at]);
                shift += residual[at];
                brightness += value;
            }
        }
        float meanShift = (float) (shift / size.area());
        float meanBrightness = (float) (brightness / size.area());
        double unexplained = 0;
        double contrast = 0;
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                residual[at] = Math.abs(residual[at] - meanShift);
                unexplained += residual[at];
                contrast += Math.abs(now.pixels()[now.index(x, y)] - meanBrightness);
            }
        }
        return new Residual(
                size, residual, (float) (unexplained / size.area()), (float) (contrast / size.area()), meanShift);
    }
}
