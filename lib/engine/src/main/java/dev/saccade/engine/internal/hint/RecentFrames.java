package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A camera's last frames, packed. A person clicks on a frame that is already some way in the past, so the object is
 * found there and followed up to the present.
 */
final class RecentFrames {
    /** For all frames together; 300 of a busy street take about 50. Past this limit, fewer frames are kept. */
    private static final int MAX_BYTES_PER_CELL = 72;

    /** Newest last. */
    private final List<PackedFrame> frames = new ArrayList<>();

    private long bytes;

    void add(PackedFrame frame, Size grid) {
        frames.add(frame);
        bytes += bytesAt(frames.size() - 1);
        // Beside the frames that a new hint may be about, there is room for the one in which it is taken up.
        while (frames.size() > HintTracker.HISTORY_FRAMES + 2
                || (frames.size() > 2 && bytes > (long) MAX_BYTES_PER_CELL * grid.area())) {
            bytes -= bytesAt(0) + bytesAt(1);
            frames.remove(0);
            bytes += bytesAt(0);
        }
    }

    private int bytesAt(int index) {
        return isRepeat(index) ? 0 : frames.get(index).bytes();
    }

    /** A repeated frame shares the arrays of the one before it. */
    private boolean isRepeat(int index) {
        return index > 0 && frames.get(index).picture() == frames.get(index - 1).picture();
    }

    /** Writes the newest frames: a short of their count, and for each a byte that is 1 if it repeats the last, or else the frame. */
    void write(DataOutput out, int maxFrames) throws IOException {
        int first = Math.max(0, frames.size() - maxFrames);
        out.writeShort(frames.size() - first);
        for (int index = first; index < frames.size(); index++) {
            boolean repeats = index > first && isRepeat(index);
            out.writeBoolean(repeats);
            if (!repeats) {
                frames.get(index).write(out);
            }
        }
    }

    void read(ByteBuffer in, Size grid) {
        for (int left = in.getChar(); left > 0; left--) {
            add(in.get() != 0 && !frames.isEmpty() ? get(0).repeated() : PackedFrame.read(in), grid);
        }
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
