package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;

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

    /** A tile has changed when its cells' differences beyond the noise add up to more than this. */
    private static final int MAX_STILL_EXCESS = 24;

    /**
     * When more than this fraction of the tiles has changed, the camera itself has probably moved. The other tiles then
     * only lack the texture to show it, so they count as changed too.
     */
    private static final float MOVING_CAMERA_FRACTION = 0.6f;

    private final Size grid;
    private final ChangedTiles changed;

    /** For one row of tiles: each column of cells' difference beyond the noise. */
    private final int[] excess;

    /** Prepares for a grid. */
    public ChangeDetector(Size grid) {
        this.grid = grid;
        changed = new ChangedTiles(grid);
        excess = new int[grid.width()];
    }

    /**
     * Compares two frames that are given as Lab planes. The result includes the tiles next to a change, which an
     * object's blurred edge may have reached. The next call overwrites it.
     */
    public ChangedTiles detect(byte[][] reference, byte[][] lab) {
        changed.fill(false);
        for (int top = 0; top < grid.height(); top += ChangedTiles.TILE) {
            Arrays.fill(excess, 0);
            for (int y = top; y < Math.min(grid.height(), top + ChangedTiles.TILE); y++) {
                for (int channel = 0; channel < lab.length; channel++) {
                    addExcess(reference[channel], lab[channel], y, channel == 0 ? LIGHTNESS_NOISE : COLOUR_NOISE);
                }
            }
            markRow(top / ChangedTiles.TILE);
        }
        if (changed.fraction() > MOVING_CAMERA_FRACTION) {
            changed.fill(true);
        }
        return changed;
    }

    private void addExcess(byte[] before, byte[] now, int y, int noise) {
        for (int x = 0, at = y * grid.width(); x < excess.length; x++, at++) {
            excess[x] += Math.max(0, Math.abs((now[at] & 255) - (before[at] & 255)) - noise);
        }
    }

    private void markRow(int row) {
        for (int left = 0; left < excess.length; left += ChangedTiles.TILE) {
            int sum = 0;
            for (int x = left; x < Math.min(excess.length, left + ChangedTiles.TILE); x++) {
                sum += excess[x];
            }
            if (sum > MAX_STILL_EXCESS) {
                changed.markAround(left / ChangedTiles.TILE, row);
            }
        }
    }
}
