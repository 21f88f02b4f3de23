package dev.saccade.processor;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices that two producers publish under one camera id: a run goes on after a newer one has replaced it. It is not
 * stored, since after a restart their next few records show the same again.
 */
final class ReplacedRuns {
    static final String REASON = "another producer has started to publish under this camera id; give each its own,"
            + " as ingest's --camera does";

    private static final Logger LOG = LoggerFactory.getLogger(ReplacedRuns.class);
    /** After this long without a record, the newer run has stopped, and an earlier one may have the camera back. */
    private static final long SILENCE_MS = Duration.ofSeconds(10).toMillis();
    /** The channels of a large recorder. */
    private static final int MAX_RUNS = 64;

    private final String camera;
    /** From the oldest, with whether each has been warned of. */
    private final Map<String, Boolean> warned = new LinkedHashMap<>();

    private long currentRunSeenMs;

    ReplacedRuns(String camera) {
        this.camera = camera;
    }

    void add(String run) {
        warned.putIfAbsent(run, false);
        if (warned.size() > MAX_RUNS) {
            warned.remove(warned.keySet().iterator().next());
        }
    }

    /** Notes the timestamp of a record of the camera's current run. */
    void currentRunSeen(long timestampMs) {
        currentRunSeenMs = timestampMs;
    }

    /** Whether a record that is not of the current run is of a replaced one, while the current one goes on. */
    boolean conflicts(String run, long timestampMs) {
        if (!warned.containsKey(run) || timestampMs - currentRunSeenMs > SILENCE_MS) {
            return false;
        } else if (warned.replace(run, false, true)) {
            LOG.warn("camera {}: {}", camera, REASON);
        }
        return true;
    }
}
