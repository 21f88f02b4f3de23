package dev.saccade.ingest.source;

/**
 * The time by which a camera's frames are spaced. Its own timestamps are steadier than the times at which its frames
 * arrive, so they count, unless they stand still, run backwards or run far too slowly.
 */
final class SourceClock {
    /** The two clocks are compared over about this long, so that one stall of the network changes nothing. */
    private static final double MEMORY_NS = 4e9;
    /** Over less than this, the jitter of arrivals could make a good clock look slow. */
    private static final double MIN_COMPARED_NS = 0.5e9;
    /** A good clock's speed is 1, and one that counts in the wrong unit has a tenth of that or less. */
    private static final double MIN_SPEED = 0.25;

    private boolean started;
    private long lastTimestampNs;
    private long lastArrivalNs;
    private long nowNs;
    /** The time counted by arrivals since the timestamps last moved, which a coarse clock's next step includes. */
    private long stoodNs;

    private double recentStampedNs;
    private double recentArrivedNs;

    /** Takes the next frame's two times, and returns one that never goes back. */
    long next(long timestampNs, long arrivalNs) {
        long stampedNs = started ? Math.max(0, timestampNs - lastTimestampNs) : 0;
        long arrivedNs = started ? Math.max(0, arrivalNs - lastArrivalNs) : 0;
        started = true;
        lastTimestampNs = timestampNs;
        lastArrivalNs = arrivalNs;

        double kept = Math.exp(-arrivedNs / MEMORY_NS);
        // A jump forward says nothing of the speed.
        recentStampedNs = kept * recentStampedNs + Math.min((double) stampedNs, arrivedNs + MIN_COMPARED_NS);
        recentArrivedNs = kept * recentArrivedNs + arrivedNs;
        boolean slow = recentArrivedNs >= MIN_COMPARED_NS && recentStampedNs < MIN_SPEED * recentArrivedNs;

        nowNs += slow || stampedNs <= stoodNs ? arrivedNs : stampedNs - stoodNs;
        stoodNs = stampedNs == 0 ? stoodNs + arrivedNs : 0;
        return nowNs;
    }
}
