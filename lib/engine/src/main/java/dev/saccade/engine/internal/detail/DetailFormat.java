package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.LabelRuns;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A {@link DetailState} as bytes, big-endian.
 *
 * <pre>
 * float  the finest zoom
 * byte   the number of levels
 * float  usage
 * byte   flags: 1 if the last probes were mirrored, 2 if no probe was worth making
 * bytes  for each tile: 1 if it is outdated, else 0
 * int    each of the mask's runs, row by row; see {@link LabelRuns}
 * then for each level:
 * bytes  for each tile: its staleness; then the same for the change rate, and for the flag of an unexplained change
 * tiles  for each: a byte that is 1 if it is kept. If so, a long with a bit for each cell that differs from the cell
 *        before, the lowest for the first; and then each such {@link FineCell}
 * </pre>
 */
public final class DetailFormat {
    private static final int FIXED_BYTES = 10;
    private static final int MIRRORED = 1;
    private static final int SETTLED = 2;

    /** The greatest zoom that a card allows has this many. */
    private static final int MAX_LEVELS = 3;

    private DetailFormat() {}

    /** The number of bytes that {@link #write} takes. */
    public static int length(DetailState state) {
        int tiles = state.grid().count();
        int length = FIXED_BYTES + tiles;
        for (int y = 0; y < state.mask().size().height(); y++) {
            length += Integer.BYTES * state.mask().countRuns(y);
        }
        for (Level level : state.levels()) {
            length += (level.planes().size() + 1) * tiles;
            for (int tile = 0; tile < tiles; tile++) {
                long[] cells = level.tile(tile);
                length += cells == null ? 0 : Long.BYTES * (1 + Long.bitCount(differences(cells)));
            }
        }
        return length;
    }

    private static long differences(long[] cells) {
        long bits = 0;
        for (int at = 0; at < cells.length; at++) {
            bits |= (cells[at] != (at == 0 ? 0 : cells[at - 1]) ? 1L : 0) << at;
        }
        return bits;
    }

    /** Writes a state from a buffer's position onwards. */
    public static void write(DetailState state, ByteBuffer out) {
        TileGrid grid = state.grid();
        out.putFloat(state.finestZoom()).put((byte) state.levels().size());
        out.putFloat(state.usage())
                .put((byte) ((state.mirroredLast() ? MIRRORED : 0) | (state.isSettled() ? SETTLED : 0)));
        for (int tile = 0; tile < grid.count(); tile++) {
            out.put((byte) (state.outdated().contains(tile % grid.columns(), tile / grid.columns()) ? 1 : 0));
        }
        for (int y = 0; y < state.mask().size().height(); y++) {
            Arrays.stream(state.mask().rows()[y], 0, state.mask().countRuns(y)).forEach(out::putInt);
        }
        for (Level level : state.levels()) {
            level.planes().forEach(out::put);
            for (int tile = 0; tile < grid.count(); tile++) {
                long[] cells = level.tile(tile);
                out.put((byte) (cells == null ? 0 : 1));
                if (cells != null) {
                    long differences = differences(cells);
                    out.putLong(differences);
                    for (long rest = differences; rest != 0; rest &= rest - 1) {
                        out.putLong(cells[Long.numberOfTrailingZeros(rest)]);
                    }
                }
            }
        }
    }

    /**
     * Reads the state of a camera of this size and coarse grid.
     *
     * @throws IllegalArgumentException if it is damaged
     */
    public static DetailState read(ByteBuffer in, Size source, Size coarse) {
        float finestZoom = in.getFloat();
        int levels = in.get();
        float usage = in.getFloat();
        require(levels >= 0 && levels <= MAX_LEVELS && usage >= 0 && Float.isFinite(usage));
        require(source.width() > 0 && source.height() > 0 && source.height() <= in.remaining() / Integer.BYTES);
        TileGrid grid = new TileGrid(coarse);
        DetailState state = new DetailState(grid, source, finestZoom, levels);
        state.setUsage(usage);
        int flags = in.get();
        state.setMirroredLast((flags & MIRRORED) != 0);
        state.setSettled((flags & SETTLED) != 0);
        state.outdated().fill(false);
        for (int tile = 0; tile < grid.count(); tile++) {
            if (in.get() != 0) {
                state.outdated().add(tile % grid.columns(), tile / grid.columns());
            }
        }
        readMask(in, state.mask());
        for (Level level : state.levels()) {
            level.planes().forEach(in::get);
            for (int tile = 0; tile < grid.count(); tile++) {
                level.setTile(
                        tile,
                        in.get() == 0
                                ? null
                                : readCells(in, grid.cellsOf(tile % grid.columns(), tile / grid.columns())));
            }
        }
        return state;
    }

    private static void readMask(ByteBuffer in, LabelRuns mask) {
        int width = mask.size().width();
        int[] runs = new int[Math.min(width, in.remaining() / Integer.BYTES)];
        for (int y = 0; y < mask.size().height(); y++) {
            int count = 0;
            for (int x = 0; x < width; x = LabelRuns.end(runs[count++])) {
                int run = in.getInt();
                require(LabelRuns.end(run) > x && LabelRuns.end(run) <= width);
                runs[count] = run;
            }
            mask.setRow(y, runs, 0, count);
        }
    }

    private static long[] readCells(ByteBuffer in, Box box) {
        long[] cells = new long[TileGrid.AREA];
        long differences = in.getLong();
        long cell = 0;
        for (int at = 0; at < cells.length; at++) {
            cell = ((differences >>> at) & 1) != 0 ? in.getLong() : cell;
            require(cell == 0 || (at % TileGrid.SIDE < box.width() && at / TileGrid.SIDE < box.height()));
            cells[at] = cell;
        }
        return cells;
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("the state's detail is damaged");
        }
    }
}
