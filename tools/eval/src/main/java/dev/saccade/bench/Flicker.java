package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import java.util.Optional;

/**
 * Measures flicker: the fraction of pixels whose label differs from that of the point they came from in the previous
 * frame.
 */
final class Flicker {
    private long changed;
    private long compared;

    /** Counts two consecutive masks of this size. */
    void add(PixelMotion motion, Size size, byte[] before, byte[] now) {
        int width = size.width();
        Size grid = motion.grid();
        int[] cellColumns = new int[width];
        for (int x = 0; x < width; x++) {
            cellColumns[x] = x * grid.width() / width;
        }
        for (int y = 0; y < size.height(); y++) {
            int row = y * grid.height() / size.height() * grid.width();
            for (int x = 0; x < width; x++) {
                int fromX = x + motion.offsetX(row + cellColumns[x]);
                int fromY = y + motion.offsetY(row + cellColumns[x]);
                if (fromX >= 0 && fromY >= 0 && fromX < width && fromY < size.height()) {
                    compared++;
                    changed += before[fromY * width + fromX] != now[y * width + x] ? 1 : 0;
                }
            }
        }
    }

    /** In per cent; empty if no two frames were compared. */
    Optional<Double> percent() {
        return compared == 0 ? Optional.empty() : Optional.of(100.0 * changed / compared);
    }
}
