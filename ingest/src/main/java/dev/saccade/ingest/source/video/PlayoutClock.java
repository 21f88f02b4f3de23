package dev.saccade.ingest.source.video;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each frame of a live stream is due. It does no waiting and reads no clock.
 *
 * <p>A stream that arrives smoothly is not delayed at all: a frame is due when it arrives. One that arrives in bursts
 * is played at the pace of its timestamps. A frame's <i>transit</i> is its arrival time minus its media time, and it is
 * due at its media time plus an <i>offset</i>. The offset rises at once to the transit of a frame that is late. It
 * sinks slowly to the highest recent transit, which removes delay that is no longer needed, and follows a camera whose
 * clock runs fast.
 */
final class PlayoutClock {
    private static final long SECOND_NS = 1_000_000_000L;
    /** While the offset sinks, the stream plays this much faster than real time. */
    private static final double CATCH_UP_RATE = 0.05;
    /** A stream is judged by the frames that arrived in this time, so one stall does not make it bursty. */
    private static final long JUDGING_NS = 10 * SECOND_NS;
    /** A gap or two within a burst can be one frame long by chance. */
    private static final long MIN_SMOOTHNESS_NS = SECOND_NS / 4;
    /** Bounds the history of a stream that floods. At 240 frames a second it is over a minute. */
    private static final int MAX_HISTORY = 1 << 14;

    private final long maxDelayNs;
    private final boolean segmented;
    /** The recent frames that no later one has exceeded in transit, so the first has the highest. */
    private final Deque<Arrival> peaks = new ArrayDeque<>();

    private final Deque<Gap> gaps = new ArrayDeque<>();
    /** The recent time spent in gaps of about one frame, minus that spent in longer ones. */
    private long smoothnessNs;

    private @Nullable Arrival last;
    private long lastTimestampNs;
    private long lastForwardNs = SECOND_NS;
    private long periodNs = SECOND_NS / 25;
    private long offsetNs = Long.MIN_VALUE;

    /**
     * A frame that has arrived.
     *
     * @param mediaNs its time in the stream, with jumps taken out
     * @param stepNs how much later that is than the frame before
     */
    record Arrival(long atNs, long mediaNs, long stepNs) {
        long transitNs() {
            return atNs - mediaNs;
        }
    }

    private record Gap(long atNs, long smoothnessNs) {}

    /** A {@code segmented} stream, such as HLS, is known to arrive in bursts. */
    PlayoutClock(Duration maxDelay, boolean segmented) {
        maxDelayNs = maxDelay.toNanos();
        this.segmented = segmented;
    }

    /** Notes a frame's arrival. A frame without a timestamp follows the one before by one period. */
    Arrival arrive(@Nullable Long timestampNs, long nowNs) {
        Arrival arrival;
        if (last == null) {
            lastTimestampNs = timestampNs == null ? 0 : timestampNs;
            arrival = new Arrival(nowNs, 0, 0);
        } else {
            long gapNs = nowNs - last.atNs();
            long stepNs = step(timestampNs == null ? lastTimestampNs + periodNs : timestampNs, gapNs);
            arrival = new Arrival(nowNs, last.mediaNs() + stepNs, stepNs);
            noteGap(nowNs, gapNs, stepNs);
        }
        last = arrival;
        while (!peaks.isEmpty() && peaks.getLast().transitNs() <= arrival.transitNs()) {
            peaks.removeLast();
        }
        peaks.add(arrival);
        // Long enough to hold several bursts of the longest kind.
        while (peaks.getFirst().atNs() < nowNs - 3 * maxDelayNs || peaks.size() > MAX_HISTORY) {
            peaks.removeFirst();
        }
        return arrival;
    }

    /** The media time since the last frame. A timestamp that jumps counts as one period. */
    private long step(long timestampNs, long gapNs) {
        long forwardNs = timestampNs - lastTimestampNs;
        if (forwardNs <= 0 && forwardNs > -SECOND_NS / 2) {
            // A B-frame, which is sent after a frame that it is shown before.
            return 0;
        }
        // A long step is real if the stream paused for as long, or if long steps are usual in this stream.
        boolean jumped = forwardNs < 0 || forwardNs > Math.max(gapNs + SECOND_NS, 2 * lastForwardNs);
        lastTimestampNs = timestampNs;
        lastForwardNs = Math.min(Math.max(0, forwardNs), maxDelayNs);
        if (!jumped) {
            periodNs = Math.min(forwardNs, SECOND_NS);
        }
        return jumped ? periodNs : forwardNs;
    }

    /**
     * A smooth stream spends its time in gaps of about one frame, and a bursty one in much longer gaps. A backlog, such
     * as every connection starts with, takes almost no time and so counts for neither.
     */
    private void noteGap(long nowNs, long gapNs, long stepNs) {
        if (stepNs > 0 && gapNs >= stepNs / 4) {
            Gap gap = new Gap(nowNs, gapNs <= 2 * stepNs ? gapNs : -gapNs);
            gaps.add(gap);
            smoothnessNs += gap.smoothnessNs();
        }
        while (!gaps.isEmpty() && (gaps.getFirst().atNs() < nowNs - JUDGING_NS || gaps.size() > MAX_HISTORY)) {
            smoothnessNs -= gaps.removeFirst().smoothnessNs();
        }
    }

    private boolean isSmooth() {
        return !segmented && smoothnessNs >= MIN_SMOOTHNESS_NS;
    }

    /** When the oldest frame that has not been played is due. A later arrival may change the answer. */
    long dueNs(Arrival frame) {
        return isSmooth() ? frame.atNs() : frame.mediaNs() + offsetFor(frame);
    }

    /** Notes that a frame has been played. */
    void played(Arrival frame) {
        offsetNs = isSmooth() ? frame.transitNs() : offsetFor(frame);
    }

    private long offsetFor(Arrival frame) {
        long neededNs = Math.max(frame.transitNs(), peaks.getFirst().transitNs());
        long sunkNs = offsetNs > neededNs
                ? Math.max(neededNs, offsetNs - Math.round(CATCH_UP_RATE * frame.stepNs()))
                : offsetNs;
        return Math.min(Math.max(sunkNs, frame.transitNs()), frame.transitNs() + maxDelayNs);
    }
}
