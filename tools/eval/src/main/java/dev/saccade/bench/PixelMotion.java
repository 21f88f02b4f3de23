package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.FrameDecoder;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.motion.DenseInverseSearch;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** For each cell of a grid over a frame, the offset in whole source pixels to where it was in the previous frame. */
final class PixelMotion {
    private final Size grid;
    /** An x and a y for each cell, row by row. */
    private final short[] offsets;

    private PixelMotion(Flow flow, Size source) {
        grid = flow.size();
        offsets = new short[2 * grid.area()];
        for (int cell = 0; cell < grid.area(); cell++) {
            offsets[2 * cell] = (short) Math.round(flow.x()[cell] * source.width() / grid.width());
            offsets[2 * cell + 1] = (short) Math.round(flow.y()[cell] * source.height() / grid.height());
        }
    }

    /** The patch flow between two image files; empty if their sizes differ. */
    static Optional<PixelMotion> between(byte[] before, byte[] now, UnaryOperator<Size> workingSize) {
        try (WorkingFrame frame = new WorkingFrame()) {
            FrameDecoder.decode(before, workingSize, frame);
            Size source = frame.source();
            byte[] earlier = lightness(frame);
            FrameDecoder.decode(now, workingSize, frame);
            if (!frame.source().equals(source)) {
                return Optional.empty();
            }
            Flow flow = new DenseInverseSearch(frame.size().half())
                    .estimate(earlier, lightness(frame), Flow.zero(new Size(1, 1)));
            return Optional.of(new PixelMotion(flow, source));
        }
    }

    private static byte[] lightness(WorkingFrame frame) {
        Size grid = frame.size().half();
        byte[][] lab = new byte[3][grid.area()];
        frame.toLab(grid, lab);
        return lab[0];
    }

    Size grid() {
        return grid;
    }

    int offsetX(int cell) {
        return offsets[2 * cell];
    }

    int offsetY(int cell) {
        return offsets[2 * cell + 1];
    }
}
