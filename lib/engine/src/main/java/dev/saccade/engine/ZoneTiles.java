package dev.saccade.engine;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.detail.Zones;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.List;
import java.util.Optional;

/** The tiles that a camera's zones touch. It remembers them for the last grid that it was asked about. */
final class ZoneTiles implements Zones {
    private final List<Zone> zones;
    private Size grid = new Size(0, 0);
    private Optional<TileSet> tiles = Optional.empty();

    ZoneTiles(List<Zone> zones) {
        this.zones = zones;
    }

    List<Zone> zones() {
        return zones;
    }

    @Override
    public Optional<TileSet> on(Size wanted) {
        if (!wanted.equals(grid)) {
            grid = wanted;
            TileSet touched = new TileSet(grid);
            zones.forEach(zone -> add(zone, touched));
            tiles = Optional.of(touched);
        }
        return tiles;
    }

    private void add(Zone zone, TileSet touched) {
        int[] spans = zone.rasterise(grid);
        for (int i = 0; i < spans.length; i += 3) {
            if (spans[i + 1] < spans[i + 2]) {
                touched.addAll(new Box(spans[i + 1], spans[i], spans[i + 2] - spans[i + 1], 1));
            }
        }
        // A small or thin zone may hold no cell's centre.
        double[] xy = zone.corners();
        for (int i = 0; i < xy.length; i += 2) {
            touched.addAll(new Box((int) (xy[i] * (grid.width() - 1)), (int) (xy[i + 1] * (grid.height() - 1)), 1, 1));
        }
    }
}
