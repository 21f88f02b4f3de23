package dev.saccade.engine.internal.motion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Runs;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TileSetTest {
    private static int[][] countVisits(Size grid, Consumer<Runs.Visitor> traversal) {
        int[][] visits = new int[grid.height()][grid.width()];
        traversal.accept((start, end, y) -> {
            for (int x = start; x < end; x++) {
                visits[y][x]++;
            }
        });
        return visits;
    }

    @Property(tries = 100, seed = "8")
    void runsAndGapsCoverEachCellOnceAndTheMarginIsWhole(@ForAll long seed) {
        Random random = new Random(seed);
        Size grid = new Size(1 + random.nextInt(50), 1 + random.nextInt(30));
        TileSet tiles = new TileSet(grid);
        for (int left = random.nextInt(8); left > 0; left--) {
            tiles.addAround(random.nextInt(tiles.columns()), random.nextInt(tiles.rows()), random.nextInt(2));
        }
        int margin = random.nextInt(10);
        int[][] runs = countVisits(grid, tiles::forEachRun);
        int[][] gaps = countVisits(grid, tiles::forEachGap);
        int[][] near = countVisits(grid, visitor -> tiles.forEachRunNear(margin, visitor));
        for (int y = 0; y < grid.height(); y++) {
            for (int x = 0; x < grid.width(); x++) {
                boolean inSet = tiles.contains(x / TileSet.TILE, y / TileSet.TILE);
                assertThat(runs[y][x]).isEqualTo(inSet ? 1 : 0);
                assertThat(gaps[y][x]).isEqualTo(inSet ? 0 : 1);
                assertThat(tiles.intersects(x, y, x + 1, y + 1)).isEqualTo(inSet);
                if (tiles.intersects(
                        Math.max(0, x - margin), Math.max(0, y - margin), x + margin + 1, y + margin + 1)) {
                    assertThat(near[y][x]).isOne();
                }
            }
        }
    }
}
