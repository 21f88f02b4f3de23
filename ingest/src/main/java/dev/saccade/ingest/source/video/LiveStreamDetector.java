package dev.saccade.ingest.source.video;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells a download from a live stream when neither its length nor its duration is stated, as with MPEG-TS in chunked
 * encoding. A camera can send only what it has buffered, and then falls back to real time; a download stays faster.
 *
 * <p>The speed is measured between packets that had to be waited for. Each of those is the first of its burst, so
 * neither a backlog nor the size of the server's writes distorts it.
 */
final class LiveStreamDetector {
    private static final long SECOND_NS = 1_000_000_000L;
    /** The speed is measured over at least this long, which is all that a camera's first frame is held up by. */
    private static final long MIN_INTERVAL_NS = SECOND_NS / 2;
    /** The interval grows to this while a stream stays fast, so that a hitch does not make a download live. */
    private static final long MAX_INTERVAL_NS = 2 * SECOND_NS;
    /** Above the 1.2 of a camera that takes 30 frames a second and is stamped with FFmpeg's default of 25. */
    private static final double MIN_DOWNLOAD_SPEED = 1.3;
    /** Against the time spent waiting alone, a camera looks faster than it is whenever the reader is busy. */
    private static final double MIN_SPEED_WHILE_WAITING = 3;
    /** Reading bytes that have already arrived takes less. */
    private static final long MIN_WAIT_NS = SECOND_NS / 1000;
    /** More than a live server buffers. */
    private static final long MAX_BUFFERED_NS = 30 * SECOND_NS;
    /** Longer than it takes to send that buffer. */
    private static final long MAX_CATCH_UP_NS = 15 * SECOND_NS;

    private static final long MAX_BUFFERED_BYTES = 64L << 20;
    /** Counted for each packet besides its data, so that tiny ones are bounded too. */
    private static final int PACKET_OVERHEAD_BYTES = 1024;
    /** A packet without a timestamp counts as a frame of the fastest camera. */
    private static final long UNSTAMPED_NS = SECOND_NS / 240;

    enum Verdict {
        UNDECIDED,
        LIVE,
        RECORDING
    }

    /** By the time since the response began, how much video had come when a wait ended. */
    private final NavigableMap<Long, Long> mediaNsByArrival = new TreeMap<>(Map.of(0L, 0L));

    private long mediaNs;
    private long totalBytes;
    private long sampledWaitNs;
    private @Nullable Long newestTimestampNs;

    /**
     * Takes the next packet.
     *
     * @param elapsedNs since the response began
     * @param waitedNs how much of that its reader has spent waiting for the server
     */
    Verdict add(@Nullable Long timestampNs, int bytes, long elapsedNs, long waitedNs) {
        boolean waited = waitedNs - sampledWaitNs >= MIN_WAIT_NS && totalBytes > 0;
        sampledWaitNs = waited || totalBytes == 0 ? waitedNs : sampledWaitNs;
        mediaNs += timestampNs == null ? UNSTAMPED_NS : advanceTo(timestampNs);
        totalBytes += bytes + PACKET_OVERHEAD_BYTES;
        if (mediaNs - elapsedNs > MAX_BUFFERED_NS || totalBytes > MAX_BUFFERED_BYTES) {
            return Verdict.RECORDING;
        } else if (!waited) {
            return Verdict.UNDECIDED;
        }
        mediaNsByArrival.put(elapsedNs, mediaNs);
        long intervalNs = Math.max(MIN_INTERVAL_NS, Math.min(MAX_INTERVAL_NS, elapsedNs / 3));
        Map.Entry<Long, Long> start = mediaNsByArrival.floorEntry(elapsedNs - intervalNs);
        if (start != null && mediaNs - start.getValue() < MIN_DOWNLOAD_SPEED * (elapsedNs - start.getKey())) {
            return Verdict.LIVE;
        }
        return elapsedNs > MAX_CATCH_UP_NS ? Verdict.RECORDING : Verdict.UNDECIDED;
    }

    /** How much later than all before it a timestamp is. A step of over a second is a jump, or a pause. */
    private long advanceTo(long timestampNs) {
        long stepNs = newestTimestampNs == null ? 0 : timestampNs - newestTimestampNs;
        if (stepNs >= 0 || stepNs < -SECOND_NS) {
            newestTimestampNs = timestampNs;
        }
        return Math.min(Math.max(0, stepNs), SECOND_NS);
    }

    /** The verdict on a stream that ended before there was one. */
    Verdict atEnd(long elapsedNs, long waitedNs) {
        return mediaNs >= MIN_DOWNLOAD_SPEED * elapsedNs || mediaNs >= MIN_SPEED_WHILE_WAITING * waitedNs
                ? Verdict.RECORDING
                : Verdict.LIVE;
    }
}
