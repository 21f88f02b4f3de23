package dev.saccade.processor;

import java.util.ArrayList;
import java.util.List;

/** A recording's frames that were segmented since its camera's checkpoint. A restore segments them again. */
final class RedoLog {
    private final List<Long> offsets = new ArrayList<>();
    private long readFrom;
    /** False after a restore, until the frames have been segmented again. */
    private boolean applied = true;

    void restore(CameraProgress stored) {
        offsets.addAll(stored.redo());
        readFrom = stored.redoFrom();
        applied = offsets.isEmpty();
    }

    /** {@code startOffset} is where reading must start for this frame: its own offset, or its key frame's. */
    void add(long offset, long startOffset) {
        readFrom = offsets.isEmpty() ? startOffset : readFrom;
        offsets.add(offset);
    }

    List<Long> offsets() {
        return offsets;
    }

    long readFrom() {
        return readFrom;
    }

    /** Whether the camera's state in memory includes these frames. */
    boolean isApplied() {
        return applied;
    }

    void markApplied() {
        applied = true;
    }

    void clear() {
        offsets.clear();
        applied = true;
    }
}
