package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.PackedBytes;
import dev.saccade.engine.internal.kernel.Kernels;

/**
 * Finds the tiles in which a frame differs from a reference frame by more than noise. The reference is updated only
 * where it has changed, so a change that is too slow to show between two frames is found once it has added up. A
 * workspace for one grid.
 */
public final class ChangeDetector {
    /** A difference of up to this many levels of lightness is sensor noise or compression. */
    private static final int LIGHTNESS_NOISE = 7;

    /** The same for each of the two colour channels, which vary far less. */
    private static final int COLOUR_NOISE = 5;

    /**
     * A tile has changed when its cells' differences beyond the noise add up to more than this. It must be under {@link
     * Kernels#MAX_EXCESS}.
     */
    private static final int MAX_STILL_EXCESS = 24;

    /**
     * When more than this fraction of the tiles has changed, the camera itself has probably moved. The other tiles then
     * only lack the texture to show it, so they count as changed too.
     */
    private static final float MOVING_CAMERA_FRACTION = 0.6f;

    /** The side, in cells, of the blocks in which a faint change is looked for. */
    private static final int BLOCK = 8;

    /** In levels. Noise that stays within the limits above moves a block's mean by less. */
    private static final float MAX_STILL_MEAN = 3;

    private final Size grid;
    private final ChangedTiles changed;

    /** For one row of tiles: by channel, each column of cells' difference beyond the noise. */
    private final byte[][] excess;

    /** Prepares for a grid. */
    public ChangeDetector(Size grid) {
        this.grid = grid;
        changed = new ChangedTiles(grid);
        excess = new byte[3][grid.width()];
    }

    /**
     * Compares two frames that are given as Lab planes. The result includes the tiles next to a change, which an
     * object's blurred edge may have reached. The next call overwrites it.
     */
    public ChangedTiles detect(byte[][] reference, byte[][] lab) {
        changed.fill(false);
        for (int top = 0; top < grid.height(); top += ChangedTiles.TILE) {
            int rows = Math.min(ChangedTiles.TILE, grid.height() - top);
            for (int channel = 0; channel < lab.length; channel++) {
                int noise = channel == 0 ? LIGHTNESS_NOISE : COLOUR_NOISE;
                Kernels.CHOSEN.sumExcess(
                        reference[channel], lab[channel], top * grid.width(), rows, noise, excess[channel]);
            }
            markRow(top / ChangedTiles.TILE);
            if (changed.fraction() > MOVING_CAMERA_FRACTION) {
                changed.fill(true);
                break;
            }
        }
        return changed;
    }

    private void markRow(int row) {
        for (int left = 0; left < grid.width(); left += ChangedTiles.TILE) {
            // A tile's columns are the four bytes of an int. Three sums fit in a byte, so they are added all at once.
            int columns = (int) (PackedBytes.get(excess[0], left)
                    + PackedBytes.get(excess[1], left)
                    + PackedBytes.get(excess[2], left));
            int sum = (columns & 255) + ((columns >> 8) & 255) + ((columns >> 16) & 255) + (columns >>> 24);
            if (sum > MAX_STILL_EXCESS) {
                changed.markAround(left / ChangedTiles.TILE, row);
            }
        }
    }

    /**
     * Whether some block of a frame has become lighter, darker or differently coloured as a whole, by too little for
     * {@link #detect}. Noise averages out over a block, and a faint object does not.
     */
    public boolean hasFaintChange(byte[][] reference, byte[][] lab) {
        for (int top = 0; top + BLOCK <= grid.height(); top += BLOCK) {
            for (int left = 0; left + BLOCK <= grid.width(); left += BLOCK) {
                for (int channel = 0; channel < lab.length; channel++) {
                    if (Math.abs(meanDifference(reference[channel], lab[channel], left, top)) > MAX_STILL_MEAN) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Reads every second cell along each side of a block. */
    private float meanDifference(byte[] before, byte[] now, int left, int top) {
        int sum = 0;
        for (int y = top; y < top + BLOCK; y += 2) {
            for (int at = y * grid.width() + left, end = at + BLOCK; at < end; at += 2) {
                sum += (now[at] & 255) - (before[at] & 255);
            }
        }
        return sum * 4f / (BLOCK * BLOCK);
    }
}
