package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds a frame's motion: patches on a grid half as fine as the belief's, then single cells where classes meet. Patches
 * on the belief's own grid gain less for their cost, so they are left for frames that have time to spare. A workspace for one grid.
 */
public final class MotionFinder {
    /** Stored pace to a pixel of the patches' grid. */
    private static final float PACE_UNIT = 4;

    private final Size grid;
    private final Size coarse;
    private final InverseSearch search;
    private final InverseSearch fineSearch;
    private final Rematch rematch;
    private final Focus focus;
    private final Flow flow;
    private final Flow guess;
    private final float[] guessSpeed;
    private final byte[] before;
    private final byte[] now;

    /** Prepares for a grid. */
    public MotionFinder(Size grid) {
        this.grid = grid;
        coarse = grid.half();
        search = new InverseSearch(coarse);
        fineSearch = new InverseSearch(grid);
        rematch = new Rematch(grid);
        focus = new Focus(grid);
        flow = Flow.still(grid);
        guess = Flow.still(coarse.half());
        guessSpeed = new float[guess.size().area()];
        before = new byte[coarse.area()];
        now = new byte[coarse.area()];
    }

    /** The motion from the afterimage to a frame, good until the next call; or null if the scene was cut. */
    public @Nullable Motion find(Afterimage last, byte[][] lab, Focus.Edges edges, BooleanSupplier hasTime) {
        halve(last.lab()[0], before);
        halve(lab[0], now);
        extrapolate(last.pace());
        Flow found = search.estimate(before, now, guess);
        Residual residual = search.residual();
        if (residual.isCut()) {
            return null;
        }
        flow.enlarge(found);
        focus.aim(flow, edges);
        if (hasTime.getAsBoolean()) {
            fineSearch.refine(last.lab()[0], lab[0], flow, focus);
        }
        mend(flow, last.lab(), lab, residual.shift());
        return new Motion(flow, found, residual, focus);
    }

    /**
     * Mends a flow from any earlier frame to the one that motion was last found for, which is brighter by {@code
     * shift}.
     */
    public void mend(Flow chained, byte[][] earlier, byte[][] lab, float shift) {
        rematch.mend(chained, earlier, lab, shift, focus);
    }

    /** Overwrites an afterimage with a frame and the motion that led to it, if any did. */
    public void remember(Afterimage last, byte[][] lab, @Nullable Motion motion) {
        for (int channel = 0; channel < lab.length; channel++) {
            System.arraycopy(lab[channel], 0, last.lab()[channel], 0, grid.area());
        }
        if (motion == null) {
            Arrays.fill(last.pace(), (byte) 0);
            return;
        }
        for (int y = 0, at = 0; y < guess.size().height(); y++) {
            for (int x = 0; x < guess.size().width(); x++) {
                last.pace()[at++] = pace(motion.coarse().x()[2 * (y * coarse.width() + x)]);
                last.pace()[at++] = pace(motion.coarse().y()[2 * (y * coarse.width() + x)]);
            }
        }
    }

    private static byte pace(float pixels) {
        return (byte) Math.max(-127, Math.min(127, Math.round(PACE_UNIT * pixels)));
    }

    private void halve(byte[] grey, byte[] out) {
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

    /** Guesses that everything goes on as it went. Where two things meet, the faster is the nearer, and is seen. */
    private void extrapolate(byte[] pace) {
        int width = guess.size().width();
        int height = guess.size().height();
        for (int at = 0; at < guessSpeed.length; at++) {
            guess.x()[at] = pace[2 * at] / (2 * PACE_UNIT);
            guess.y()[at] = pace[2 * at + 1] / (2 * PACE_UNIT);
            guessSpeed[at] = 0;
        }
        for (int y = 0, at = 0; y < height; y++) {
            for (int x = 0; x < width; x++, at++) {
                float backX = pace[2 * at] / (2 * PACE_UNIT);
                float backY = pace[2 * at + 1] / (2 * PACE_UNIT);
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
