package dev.saccade.engine.internal.detail;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one camera's probes at one zoom have seen. It keeps the cells of only those tiles that add something to the
 * coarse belief: a class edge, or another class. For every tile it keeps three bytes, from which probes are chosen.
 */
public final class Level {
    private static final int SIDE = TileGrid.SIDE;

    /** The stored change rate at which a probe changes all of a tile's labels. */
    private static final int RATE_UNIT = 255;

    /**
     * With this much, nine tiles are worth a window at the lowest price. More would draw a busy camera's probes from
     * what moves.
     */
    private static final int NOISE_AT_REST = 80;

    /**
     * A thing that fades in or out gathers this much noise, in steps that are each too small to count as unexplained.
     */
    private static final int GRADUAL_NOISE = 12;

    private final TileGrid grid;
    private final int columns;

    /** Each tile's {@linkplain FineCell cells}, row by row; null if it is not kept. */
    private final long[] @Nullable [] tiles;

    /** Unsigned: 0 if the tile has not been seen, and otherwise 1 more than {@link #noiseSinceSeen}. */
    private final byte[] staleness;

    private final byte[] changeRates;

    /** 1 if the tile has had a change that the flow could not explain since it was seen, and otherwise 0. */
    private final byte[] unexplained;

    Level(TileGrid grid) {
        this.grid = grid;
        columns = grid.columns();
        tiles = new long[grid.count()][];
        staleness = new byte[tiles.length];
        changeRates = new byte[tiles.length];
        unexplained = new byte[tiles.length];
    }

    /** Whether a probe at this zoom has seen a tile well in this scene. */
    public boolean hasSeen(int tile) {
        return staleness[tile] != 0;
    }

    /** The process noise that a tile has gathered since, as a {@link Belief}'s variance; 0 if it has not changed. */
    public int noiseSinceSeen(int tile) {
        return Math.max(0, (staleness[tile] & 255) - 1);
    }

    /** A moving mean of the fraction of a tile's labels, weighted by class, that probes at this zoom have changed. */
    public float changeRate(int tile) {
        return (float) (changeRates[tile] & 255) / RATE_UNIT;
    }

    void addNoise(int tile, int noise) {
        if (hasSeen(tile)) {
            staleness[tile] = (byte) Math.min(255, (staleness[tile] & 255) + noise);
        }
    }

    void recordUnexplainedChange(int tile) {
        unexplained[tile] = 1;
    }

    /**
     * Adds noise to the tiles around each change that has come to rest, unless it is as slight as sensor noise. A
     * small thing that is put down or taken away gathers little noise, and would otherwise never be worth a probe.
     *
     * @param moving the tiles that have changed in this frame
     */
    void doubtChangesAtRest(TileSet moving) {
        TileSet doubted = new TileSet(grid.coarse());
        for (int tile = 0; tile < tiles.length; tile++) {
            if ((unexplained[tile] != 0 || noiseSinceSeen(tile) >= GRADUAL_NOISE)
                    && !moving.contains(tile % columns, tile / columns)) {
                doubted.addAround(tile % columns, tile / columns, 1);
            }
        }
        doubted.forEachTile((column, row, tile) -> addNoise(tile, NOISE_AT_REST));
    }

    /** Notes that a probe has seen a tile well, and has changed this fraction of its labels. */
    void recordSeen(int tile, float changed) {
        changeRates[tile] = (byte) (((changeRates[tile] & 255) + Math.min(255, Math.round(RATE_UNIT * changed))) / 2);
        staleness[tile] = 1;
        unexplained[tile] = 0;
    }

    long @Nullable [] tile(int tile) {
        return tiles[tile];
    }

    void setTile(int tile, long @Nullable [] cells) {
        tiles[tile] = cells;
    }

    /** The cell at a place on the fine grid. */
    long cell(int x, int y) {
        long[] tile = tiles[(y >> TileGrid.SIDE_BITS) * columns + (x >> TileGrid.SIDE_BITS)];
        return tile == null ? 0 : tile[(y & (SIDE - 1)) * SIDE + (x & (SIDE - 1))];
    }

    /** Whether some cells for a tile are worth keeping: they are unless they and the coarse cells have one label. */
    boolean addsTo(CellPlanes coarse, int column, int row, long[] cells) {
        int label = grid.firstLabel(coarse, column, row);
        boolean any = false;
        for (long cell : cells) {
            if (cell != 0 && PackedCell.label(cell, 0) != label) {
                return true;
            }
            any |= cell != 0;
        }
        return any && !grid.isUniform(coarse, column, row);
    }

    /** The planes with a byte for each tile. */
    List<byte[]> planes() {
        return List.of(staleness, changeRates, unexplained);
    }
}
