package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Estimates a frame's motion: patch-based flow on a grid half as fine as the belief's, then refinement of single cells
 * at class boundaries. Patches on the belief's own grid gain little for their cost, so they are matched only in frames
 * with time to spare. A workspace for one grid.
 */
public final class MotionEstimator {
    /** Units of {@link PreviousFrame#flow} in one pixel of the coarse grid. */
    private static final float STORED_FLOW_UNIT = 4;

    private final Size grid;
    private final Size coarse;
    private final DenseInverseSearch search;
    private final DenseInverseSearch fineSearch;
    private final BoundaryFlowRefiner boundaryRefiner;
    private final BoundaryTiles boundaryTiles;
    private final Flow flow;
    private final Flow guess;
    private final float[] guessSpeed;
    private final byte[] before;
    private final byte[] now;

    /** Prepares for a grid. */
    public MotionEstimator(Size grid) {
        this.grid = grid;
        coarse = grid.half();
        search = new DenseInverseSearch(coarse);
        fineSearch = new DenseInverseSearch(grid);
        boundaryRefiner = new BoundaryFlowRefiner(grid);
        boundaryTiles = new BoundaryTiles(grid);
        flow = Flow.zero(grid);
        guess = Flow.zero(coarse.half());
        guessSpeed = new float[guess.size().area()];
        before = new byte[coarse.area()];
        now = new byte[coarse.area()];
    }

    /**
     * Estimates the motion from the previous frame to the current one, which is given as Lab planes.
     *
     * @param hasSpareTime asked once the coarse flow is known; if true, patches are also matched at full resolution
     * @return empty at a scene cut
     */
    public Optional<Motion> estimate(
            PreviousFrame previous,
            byte[][] lab,
            ChangedTiles changed,
            BoundaryTiles.Boundaries boundaries,
            BooleanSupplier hasSpareTime) {
        downsample(previous.lab()[0], before);
        downsample(lab[0], now);
        extrapolate(previous.flow());
        Flow coarseFlow = search.estimate(before, now, guess, changed);
        FlowResidual residual = search.residual();
        if (residual.isSceneCut()) {
            return Optional.empty();
        }
        changed.forEachRun((start, end, y) -> flow.doubleFrom(coarseFlow, start, end, y));
        changed.tiles().forEachGap(flow::clear);
        boundaryTiles.mark(flow, boundaries, changed);
        if (hasSpareTime.getAsBoolean()) {
            fineSearch.refine(previous.lab()[0], lab[0], flow, boundaryTiles);
            // A patch may reach beyond the changed tiles.
            changed.tiles().forEachGap(flow::clear);
        }
        boundaryRefiner.refine(flow, previous.lab(), lab, residual.exposureChange(), boundaryTiles);
        return Optional.of(new Motion(flow, coarseFlow, residual, boundaryTiles, changed));
    }

    /** Overwrites {@code previous} with the changed tiles of the current frame, and the motion that led to it. */
    public void remember(PreviousFrame previous, byte[][] lab, Motion motion) {
        motion.changed().forEachRun((start, end, y) -> {
            for (int channel = 0, at = y * grid.width() + start; channel < lab.length; channel++) {
                System.arraycopy(lab[channel], at, previous.lab()[channel], at, end - start);
            }
        });
        for (int y = 0, at = 0; y < guess.size().height(); y++) {
            for (int x = 0; x < guess.size().width(); x++) {
                previous.flow()[at++] = quantise(motion.coarse().x()[2 * (y * coarse.width() + x)]);
                previous.flow()[at++] = quantise(motion.coarse().y()[2 * (y * coarse.width() + x)]);
            }
        }
    }

    /** Overwrites {@code previous} with the current frame, which is the first of its scene. */
    public void rememberWithoutMotion(PreviousFrame previous, byte[][] lab) {
        for (int channel = 0; channel < lab.length; channel++) {
            System.arraycopy(lab[channel], 0, previous.lab()[channel], 0, grid.area());
        }
        Arrays.fill(previous.flow(), (byte) 0);
    }

    private static byte quantise(float pixels) {
        return pixels == 0 ? 0 : (byte) Math.max(-127, Math.min(127, Math.round(STORED_FLOW_UNIT * pixels)));
    }

    private void downsample(byte[] grey, byte[] out) {
        int width = grid.width();
        for (int y = 0, at = 0; y < coarse.height(); y++) {
            for (int from = 2 * y * width, end = at + coarse.width(); at < end; at++, from += 2) {
                out[at] = (byte) (((grey[from] & 255)
                                + (grey[from + 1] & 255)
                                + (grey[from + width] & 255)
                                + (grey[from + width + 1] & 255)
                                + 2)
                        >> 2);
            }
        }
    }

    /**
     * Predicts the flow by assuming constant velocity. Where two cells move to the same place the faster wins, since it
     * is probably nearer the camera and hides the other.
     */
    private void extrapolate(byte[] storedFlow) {
        int width = guess.size().width();
        int height = guess.size().height();
        for (int at = 0; at < guessSpeed.length; at++) {
            guess.x()[at] = storedFlow[2 * at] / (2 * STORED_FLOW_UNIT);
            guess.y()[at] = storedFlow[2 * at + 1] / (2 * STORED_FLOW_UNIT);
            guessSpeed[at] = 0;
        }
        for (int y = 0, at = 0; y < height; y++) {
            for (int x = 0; x < width; x++, at++) {
                if ((storedFlow[2 * at] | storedFlow[2 * at + 1]) == 0) {
                    continue;
                }
                float backX = storedFlow[2 * at] / (2 * STORED_FLOW_UNIT);
                float backY = storedFlow[2 * at + 1] / (2 * STORED_FLOW_UNIT);
                int column = Math.round(x - backX);
                int row = Math.round(y - backY);
                int to = row * width + column;
                float speed = Math.abs(backX) + Math.abs(backY);
                if (column >= 0 && row >= 0 && column < width && row < height && speed > guessSpeed[to]) {
                    guessSpeed[to] = speed;
                    guess.x()[to] = backX;
                    guess.y()[to] = backY;
                }
            }
        }
    }
}
