package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a camera keeps of its detail, for one scene. */
public final class DetailState {
    /** The weight of a frame in the mean usage, which so spans about eight frames. */
    private static final float USAGE_WEIGHT = 0.125f;

    /** A lower usage has no effect on any price, and counts as none. */
    private static final float MIN_USAGE = 1e-3f;

    private final TileGrid grid;
    private final float finestZoom;
    private final List<Level> levels;
    private final LabelRuns mask;
    private final TileSet outdated;
    private float usage;
    private boolean mirroredLast;
    private boolean settled;

    /** Starts with no evidence, and a mask that is outdated everywhere. */
    public DetailState(TileGrid grid, Size source, float finestZoom, int levelCount) {
        this.grid = grid;
        this.finestZoom = finestZoom;
        levels = Stream.generate(() -> new Level(grid)).limit(levelCount).toList();
        mask = new LabelRuns(source);
        outdated = new TileSet(grid.coarse());
        outdated.fill(true);
    }

    /** Whether any level keeps the tile of a coarse cell. */
    public boolean hasEvidenceAt(int x, int y) {
        int tile = y / TileSet.TILE * grid.columns() + x / TileSet.TILE;
        for (Level level : levels) {
            if (level.tile(tile) != null) {
                return true;
            }
        }
        return false;
    }

    TileGrid grid() {
        return grid;
    }

    /** The zoom of the last level, from which the others' follow. */
    public float finestZoom() {
        return finestZoom;
    }

    /** From the coarsest to the finest. */
    public List<Level> levels() {
        return levels;
    }

    /** The camera's last mask. Each tile of it was polished on the frame in which the tile last changed. */
    LabelRuns mask() {
        return mask;
    }

    /** The tiles of the mask that must be drawn again. */
    public TileSet outdated() {
        return outdated;
    }

    /** Notes that the picture or a coarse label has changed in some tiles. */
    public void recordChange(TileSet tiles) {
        outdated.addAll(tiles);
        settled = false;
    }

    /**
     * Notes a refresh of the coarse belief. The whole mask is drawn again, for the probabilities that have shifted without
     * changing a coarse label, and for any tile that had no time for polish.
     *
     * @param moving the tiles that have changed in this frame
     */
    public void recordRefresh(TileSet moving) {
        outdated.fill(true);
        levels.forEach(level -> level.doubtChangesAtRest(moving));
        settled = false;
    }

    /**
     * A moving mean of the input pixels that a frame chose to probe in detail, as a multiple of a whole-frame run's.
     */
    public float usage() {
        return usage;
    }

    void setUsage(float value) {
        usage = value;
    }

    /** Adds a frame to that mean. */
    public void countUsage(float latest) {
        usage += USAGE_WEIGHT * (latest - usage);
        usage = usage < MIN_USAGE ? 0 : usage;
    }

    /** Whether no probe was worth making, and nothing has changed since. */
    public boolean isSettled() {
        return settled;
    }

    /** Replaces that flag. */
    public void setSettled(boolean value) {
        settled = value;
    }

    /** Whether every class in every cell and in the mask is one of a model that has this many. */
    public boolean hasOnlyClassesBelow(int classes) {
        IntStream inMask = IntStream.range(0, mask.size().height())
                .flatMap(y -> Arrays.stream(mask.rows()[y], 0, mask.countRuns(y)))
                .map(LabelRuns::label);
        IntStream inCells = levels.stream()
                .flatMap(level -> IntStream.range(0, grid.count()).mapToObj(level::tile))
                .filter(Objects::nonNull)
                .flatMapToLong(Arrays::stream)
                .mapToInt(PackedCell::maxLabel);
        return IntStream.concat(inMask, inCells).allMatch(label -> label < classes);
    }

    /** Whether the last probes were mirrored. */
    public boolean mirroredLast() {
        return mirroredLast;
    }

    /** Replaces that flag. */
    public void setMirroredLast(boolean value) {
        mirroredLast = value;
    }
}
