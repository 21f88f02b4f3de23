package dev.saccade.ingest.source;

import org.jspecify.annotations.Nullable;

/**
 * Numbers one camera's frames in display order, and chooses those that get a mask: for each tick of a steady clock,
 * the frame nearest to it. It outlasts the camera's connections, so numbers go on rising after a reconnection.
 */
public final class FrameSelector {
    private final long periodNs;
    private final long maxFrames;
    private final SourceClock clock = new SourceClock();
    private long seen;
    private long selected;
    private long lastNs;
    private long tickNs;

    /** A frame's number in its source, and whether it gets a mask. */
    public record Choice(long number, boolean selected) {}

    /** A frame's place in its source. */
    public record Timed(Choice choice, long captureNs) {}

    /**
     * Starts at frame 0.
     *
     * @param maxRate the most frames to select in a second; null for all
     * @param maxFrames the most to select in all
     */
    public FrameSelector(@Nullable Double maxRate, long maxFrames) {
        periodNs = maxRate == null ? 0 : Math.round(1e9 / maxRate);
        this.maxFrames = maxFrames;
    }

    /** Takes the next frame of a source whose clock may be wrong. {@code arrivalNs} is when it came, or was logged. */
    public Choice next(long timestampNs, long arrivalNs) {
        return next(clock.next(timestampNs, arrivalNs));
    }

    /** Takes the next frame, by a time that can be trusted. */
    public Choice next(long timeNs) {
        boolean wanted = !isExhausted() && (periodNs == 0 || isNearestToTick(timeNs));
        selected += wanted ? 1 : 0;
        return new Choice(seen++, wanted);
    }

    private boolean isNearestToTick(long timeNs) {
        // After a gap or a jump back the ticks start again, so that no burst of frames makes up for it.
        if (seen == 0 || timeNs - tickNs > periodNs / 2 || tickNs - timeNs > 2 * periodNs) {
            tickNs = timeNs;
        }
        long intervalNs = Math.max(0, Math.min(periodNs, timeNs - lastNs));
        lastNs = timeNs;
        if (tickNs - timeNs > 0 && tickNs - timeNs >= intervalNs / 2) {
            return false;
        }
        tickNs += periodNs;
        return true;
    }

    /** Starts again at frame 0. */
    public void restart() {
        seen = 0;
        selected = 0;
    }

    /** The number that the next frame will get. */
    public long nextNumber() {
        return seen;
    }

    /** Whether no more frames will be selected. */
    public boolean isExhausted() {
        return selected >= maxFrames;
    }

    /** About how many of a recording's frames will be selected. */
    public long expected(long frames, double framesPerSecond) {
        return periodNs == 0 ? frames : Math.min(frames, (long) Math.ceil(frames / framesPerSecond * 1e9 / periodNs));
    }
}
