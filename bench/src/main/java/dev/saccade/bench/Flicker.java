package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.FrameDecoder;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.motion.DenseInverseSearch;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Measures flicker: the fraction of pixels whose label differs from that of the point they came from in the previous
 * frame.
 */
final class Flicker implements AutoCloseable {
    private final WorkingFrame frame = new WorkingFrame();
    private final UnaryOperator<Size> workingSize;
    private @Nullable Last last;
    private long changed;
    private long compared;

    private record Last(Size size, byte[] grey, byte[] labels, DenseInverseSearch search) {}

    Flicker(UnaryOperator<Size> workingSize) {
        this.workingSize = workingSize;
    }

    void add(byte[] image, byte[] labels) {
        FrameDecoder.decode(image, workingSize, frame);
        Size size = frame.source();
        Size grid = frame.size().half();
        byte[][] lab = new byte[3][grid.area()];
        frame.toLab(grid, lab);
        DenseInverseSearch search =
                last != null && last.size().equals(size) ? last.search() : new DenseInverseSearch(grid);
        if (last != null && last.size().equals(size)) {
            compare(search.estimate(last.grey(), lab[0], Flow.zero(new Size(1, 1))), size, last.labels(), labels);
        }
        last = new Last(size, lab[0], labels, search);
    }

    private void compare(Flow flow, Size size, byte[] before, byte[] now) {
        Size grid = flow.size();
        for (int y = 0; y < size.height(); y++) {
            int row = y * grid.height() / size.height() * grid.width();
            for (int x = 0; x < size.width(); x++) {
                int cell = row + x * grid.width() / size.width();
                int fromX = Math.round(x + flow.x()[cell] * size.width() / grid.width());
                int fromY = Math.round(y + flow.y()[cell] * size.height() / grid.height());
                if (fromX >= 0 && fromY >= 0 && fromX < size.width() && fromY < size.height()) {
                    compared++;
                    changed += before[fromY * size.width() + fromX] != now[y * size.width() + x] ? 1 : 0;
                }
            }
        }
    }

    /** In per cent; empty if no two frames were compared. */
    Optional<Double> percent() {
        return compared == 0 ? Optional.empty() : Optional.of(100.0 * changed / compared);
    }

    @Override
    public void close() {
        frame.close();
    }
}
