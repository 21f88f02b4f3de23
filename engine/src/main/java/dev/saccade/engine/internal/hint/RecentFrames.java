package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;
import java.util.ArrayList;
import java.util.List;

/**
 * A camera's last frames, packed. A person clicks on a frame that is already some way in the past, so the object is
 * found there and followed up to the present.
 */
final class RecentFrames {
    /** A busy street takes about 50. Past this, fewer frames are kept. */
    private static final int MAX_BYTES_PER_CELL = 72;

    /** Newest last. */
    private final List<PackedFrame> frames = new ArrayList<>();

    private long bytes;

    void add(PackedFrame frame, Size grid) {
        frames.add(frame);
        bytes += bytesAt(frames.size() - 1);
        // The newest is the frame that follows the oldest that a hint may be about.
        while (frames.size() > HintTracker.HISTORY_FRAMES + 2
                || (frames.size() > 2 && bytes > (long) MAX_BYTES_PER_CELL * grid.area())) {
            bytes -= bytesAt(0) + bytesAt(1);
            frames.remove(0);
            bytes += bytesAt(0);
        }
    }

    /** A repeated frame shares the arrays of the one before it. */
    private int bytesAt(int index) {
        return index > 0 && frames.get(index).picture() == frames.get(index - 1).picture()
                ? 0
                : frames.get(index).bytes();
    }

    int size() {
        return frames.size();
    }

    /** The frame that came this many before the newest. */
    PackedFrame get(int age) {
        return frames.get(frames.size() - 1 - age);
    }

    void clear() {
        frames.clear();
        bytes = 0;
    }
}
