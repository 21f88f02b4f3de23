package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.DenseInverseSearch;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Arrays;
import java.util.Optional;

/**
 * Finds the flow between two frames that are too far apart for the engine's own, and tells them from a scene cut. Each
 * block of a reduced frame is compared with every place within a quarter of the frame's width and height. It serves one pair of frames.
 */
final class BlockMatcher {
    /** The frames are reduced by this factor, and a block's side is this many of the pixels that are left. */
    private static final int REDUCTION = 4;

    private static final int SIDE = 6;

    /** In levels: the mean deviation that gives a block detail. A plain one matches anywhere. */
    private static final int MIN_CONTRAST = 6;

    /**
     * The scene is the same if this fraction of the blocks with detail match, and move as a neighbour does. On our clips,
     * frames a fifth of a second apart had 0.35 to 1, and pairs of different streets 0.03 at the median and 0.34 at most.
     */
    private static final float SAME_SCENE_FRACTION = 0.35f;

    private final Size small;
    private final int[][] before;
    private final int[][] now;

    /** One vector for each block, in the units of a flow of that size. */
    private final Flow moves;

    /** A reduced pixel in those units. */
    private final float pixel;

    private final boolean[] matched;
    private int blocksWithDetail;

    private BlockMatcher(LabelledFrame frame, byte[][] previousLab) {
        small = new Size(frame.grid().width() / REDUCTION, frame.grid().height() / REDUCTION);
        before = reduce(previousLab, frame.grid());
        now = reduce(frame.lab(), frame.grid());
        // Automatic exposure may have changed in between.
        double gain = (Arrays.stream(now[0]).asLongStream().sum() + 1.0)
                / (Arrays.stream(before[0]).asLongStream().sum() + 1);
        Arrays.setAll(before[0], at -> (int) (gain * before[0][at]));
        moves = Flow.zero(new Size(Math.max(1, small.width() / SIDE), Math.max(1, small.height() / SIDE)));
        pixel = (float) REDUCTION * moves.size().width() / frame.grid().width();
        matched = new boolean[moves.size().area()];
    }

    /** The flow from a frame back to the previous one; empty if they show different scenes. */
    static Optional<Flow> flow(LabelledFrame frame, byte[][] previousLab) {
        BlockMatcher matcher = new BlockMatcher(frame, previousLab);
        for (int row = 0; row < matcher.small.height() / SIDE; row++) {
            for (int column = 0; column < matcher.small.width() / SIDE; column++) {
                matcher.match(column, row);
            }
        }
        return matcher.isSameScene()
                ? Optional.of(
                        new DenseInverseSearch(frame.grid()).estimate(previousLab[0], frame.lab()[0], matcher.moves))
                : Optional.empty();
    }

    /** Each pixel is the sum of its cells. */
    private int[][] reduce(byte[][] lab, Size grid) {
        int[][] sums = new int[lab.length][small.area()];
        for (int channel = 0; channel < lab.length; channel++) {
            for (int y = 0; y < small.height() * REDUCTION; y++) {
                for (int x = 0; x < small.width() * REDUCTION; x++) {
                    sums[channel][y / REDUCTION * small.width() + x / REDUCTION] +=
                            lab[channel][y * grid.width() + x] & 255;
                }
            }
        }
        return sums;
    }

    /** A block matches if its error is less than its own contrast, which is the error that a plain surface would have. */
    private void match(int column, int row) {
        int left = column * SIDE;
        int top = row * SIDE;
        int block = row * moves.size().width() + column;
        int corner = top * small.width() + left;
        int least = error(corner, corner, Integer.MAX_VALUE);
        int right = Math.min(small.width() - SIDE, left + small.width() / 4);
        int bottom = Math.min(small.height() - SIDE, top + small.height() / 4);
        for (int y = Math.max(0, top - small.height() / 4); y <= bottom; y++) {
            for (int x = Math.max(0, left - small.width() / 4); x <= right; x++) {
                int error = error(corner, y * small.width() + x, least);
                if (error < least) {
                    least = error;
                    moves.x()[block] = pixel * (x - left);
                    moves.y()[block] = pixel * (y - top);
                }
            }
        }
        int contrast = contrast(corner);
        if (contrast > MIN_CONTRAST * SIDE * SIDE * REDUCTION * REDUCTION) {
            blocksWithDetail++;
            matched[block] = least < contrast;
        }
    }

    /** The sum of absolute differences, or any value from {@code limit} up if it is that large. */
    private int error(int corner, int cornerBefore, int limit) {
        int sum = 0;
        for (int channel = 0; channel < now.length; channel++) {
            for (int row = 0; row < SIDE * small.width() && sum < limit; row += small.width()) {
                for (int at = row; at < row + SIDE; at++) {
                    sum += Math.abs(now[channel][corner + at] - before[channel][cornerBefore + at]);
                }
            }
        }
        return sum;
    }

    /** The sum of a block's absolute deviations from its mean. */
    private int contrast(int corner) {
        int sum = 0;
        for (int[] plane : now) {
            int total = 0;
            for (int i = 0; i < SIDE * SIDE; i++) {
                total += plane[corner + i / SIDE * small.width() + i % SIDE];
            }
            for (int i = 0; i < SIDE * SIDE; i++) {
                sum += Math.abs(plane[corner + i / SIDE * small.width() + i % SIDE] - total / (SIDE * SIDE));
            }
        }
        return sum;
    }

    private boolean isSameScene() {
        int columns = moves.size().width();
        int agreeing = 0;
        for (int block = 0; block < matched.length; block++) {
            boolean agrees = (block % columns > 0 && moveAlike(block, block - 1))
                    || (block % columns < columns - 1 && moveAlike(block, block + 1))
                    || (block >= columns && moveAlike(block, block - columns))
                    || (block + columns < matched.length && moveAlike(block, block + columns));
            agreeing += agrees ? 1 : 0;
        }
        return agreeing > SAME_SCENE_FRACTION * blocksWithDetail;
    }

    /** Whether both match, with moves that differ by at most a pixel. */
    private boolean moveAlike(int block, int other) {
        return matched[block]
                && matched[other]
                && Math.abs(moves.x()[block] - moves.x()[other]) < 1.5f * pixel
                && Math.abs(moves.y()[block] - moves.y()[other]) < 1.5f * pixel;
    }
}
