package dev.saccade.ingest.source;

import org.jspecify.annotations.Nullable;

/**
 * Tells a download from a live stream when neither its length nor its duration is stated, as with MPEG-TS in chunked
 * encoding. A camera can send only what it has buffered, and then falls back to real time; a download stays faster.
 */
final class LiveStreamDetector {
    private static final long SECOND_NS = 1_000_000_000L;
    /** The speed is measured over this long, which is all that a camera's first frame is held up by. */
    private static final long INTERVAL_NS = SECOND_NS / 2;
    /**
     * The first interval also holds the half second that FFmpeg read while probing, so a camera shows twice real time.
     */
    private static final int MIN_DOWNLOAD_SPEED = 3;
    /** More than a live server buffers. */
    private static final long MAX_BUFFERED_NS = 30 * SECOND_NS;

    private static final long MAX_BUFFERED_BYTES = 64L << 20;
    /** Counted for each packet besides its data, so that tiny ones are bounded too. */
    private static final int PACKET_OVERHEAD_BYTES = 1024;

    enum Verdict {
        UNDECIDED,
        LIVE,
        RECORDING
    }

    private long intervalStartNs;
    private long intervalMediaNs;
    private long totalMediaNs;
    private long totalBytes;
    private @Nullable Long lastTimestampNs;

    LiveStreamDetector(long nowNs) {
        intervalStartNs = nowNs;
    }

    /** The verdict on a stream that ended before there was one, after its reader had waited this long for it in all. */
    Verdict atEnd(long waitedNs) {
        return totalMediaNs >= MIN_DOWNLOAD_SPEED * waitedNs ? Verdict.RECORDING : Verdict.LIVE;
    }

    Verdict add(@Nullable Long timestampNs, int bytes, long nowNs) {
        if (timestampNs != null) {
            long stepNs = lastTimestampNs == null ? 0 : timestampNs - lastTimestampNs;
            // A longer step is a jump in the timestamps, or a pause, and says nothing of the speed.
            long countedNs = Math.min(Math.max(0, stepNs), SECOND_NS);
            intervalMediaNs += countedNs;
            totalMediaNs += countedNs;
            lastTimestampNs = timestampNs;
        }
        totalBytes += bytes + PACKET_OVERHEAD_BYTES;
        if (totalMediaNs > MAX_BUFFERED_NS || totalBytes > MAX_BUFFERED_BYTES) {
            return Verdict.RECORDING;
        } else if (nowNs - intervalStartNs < INTERVAL_NS) {
            return Verdict.UNDECIDED;
        } else if (intervalMediaNs < MIN_DOWNLOAD_SPEED * (nowNs - intervalStartNs)) {
            return Verdict.LIVE;
        }
        intervalStartNs = nowNs;
        intervalMediaNs = 0;
        return Verdict.UNDECIDED;
    }
}
