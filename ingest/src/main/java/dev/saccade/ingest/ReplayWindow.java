package dev.saccade.ingest;

import dev.saccade.ingest.source.TimeSource;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Works out how far back a replay can go: the frames topic's retention by time, or less if the live cameras fill its
 * retention by size sooner. It sees only this process's frames. Any thread may use it.
 */
final class ReplayWindow {
    /** The first answer comes early. Later ones are averages over longer times, which key frames and outages sway less. */
    private static final List<Duration> PERIODS =
            List.of(Duration.ofSeconds(10), Duration.ofMinutes(1), Duration.ofMinutes(10));
    /** An answer is given again only if it differs from the last by this factor. */
    private static final double NOTABLE_CHANGE = 1.3;

    private final String topic;
    private final long retentionBytes;
    private final long retentionMs;
    private final TimeSource time;
    private final Map<Integer, Long> bytesByPartition = new HashMap<>();

    private long periodStartNanos;
    private int period;
    private double seconds = Double.NaN;
    private double announcedSeconds;

    /** A limit that the topic does not have is the largest long. */
    ReplayWindow(String topic, long retentionBytes, long retentionMs, TimeSource time) {
        this.topic = topic;
        this.retentionBytes = retentionBytes;
        this.retentionMs = retentionMs;
        this.time = time;
    }

    /** Counts a live frame that the broker has taken. */
    synchronized void add(int partition, int bytes) {
        if (bytesByPartition.isEmpty()) {
            periodStartNanos = time.nanos();
        }
        bytesByPartition.merge(partition, (long) bytes, Long::sum);
    }

    /** Ends the period of measurement if it is due, and returns a sentence if the answer is news. */
    synchronized Optional<String> update() {
        long elapsedNanos = time.nanos() - periodStartNanos;
        if (bytesByPartition.isEmpty() || elapsedNanos < PERIODS.get(period).toNanos()) {
            return Optional.empty();
        }
        double bytesPerSecond = Collections.max(bytesByPartition.values()) * 1e9 / elapsedNanos;
        bytesByPartition.clear();
        period = Math.min(period + 1, PERIODS.size() - 1);
        seconds = Math.min(retentionBytes / bytesPerSecond, retentionMs / 1000.0);
        if (Math.max(seconds / announcedSeconds, announcedSeconds / seconds) < NOTABLE_CHANGE) {
            return Optional.empty();
        }
        announcedSeconds = seconds;
        return Optional.of(describe(bytesPerSecond));
    }

    private String describe(double bytesPerSecond) {
        if (retentionBytes == Long.MAX_VALUE && retentionMs == Long.MAX_VALUE) {
            return topic + " keeps every frame, since it has no retention limit";
        }
        String holds = String.format(
                Locale.ROOT,
                seconds < 120 ? "%s holds about %.1f minutes" : "%s holds about %.0f minutes",
                topic,
                seconds / 60);
        return seconds < retentionMs / 1000.0
                ? String.format(
                        Locale.ROOT,
                        "%s: its busiest partition gets %.2f Mbit/s, and keeps %d MB",
                        holds,
                        8 * bytesPerSecond / 1e6,
                        retentionBytes >> 20)
                : holds + ", its retention by time";
    }

    /** The latest answer; NaN until there is one. */
    synchronized double seconds() {
        return seconds;
    }
}
