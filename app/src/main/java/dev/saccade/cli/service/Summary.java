package dev.saccade.cli.service;

import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a run's results as they come, in bounded memory, and words them. */
final class Summary implements Output {
    private static final Logger LOG = LoggerFactory.getLogger(Summary.class);
    /** Times are counted in bins that are 1% apart, from a microsecond to beyond an hour. */
    private static final double BIN = Math.log(1.01);
    /** Further reasons are on the rejects topic, and further folders beside these. */
    private static final int MAX_LISTED = 20;

    private final long[] bins = new long[2400];
    private final Set<Path> folders = new LinkedHashSet<>();
    private final Set<String> listedCauses = new HashSet<>();
    private long segmented;
    private long skipped;
    private long rejected;
    private long late;
    private long damaged;
    private double observed;
    private long firstNanos;
    private long lastNanos;

    @Override
    public synchronized void accept(Result result) {
        Timings timings = result.timings();
        switch (timings.status()) {
            case OMITTED -> {}
            case SKIPPED -> skipped++;
            case REJECTED -> {
                if (countRejection(timings.camera(), result.reason())) {
                    LOG.warn(
                            "{}",
                            ("camera " + timings.camera() + ", frame " + timings.frame() + " was rejected: "
                                            + result.reason())
                                    .replaceAll("\\p{Cntrl}", "?"));
                }
            }
            case SEGMENTED -> {
                lastNanos = System.nanoTime();
                firstNanos = segmented++ == 0 ? lastNanos - (long) (timings.totalMs() * 1e6) : firstNanos;
                observed += timings.observed();
                late += timings.isLate() ? 1 : 0;
                damaged += timings.damaged() ? 1 : 0;
                bins[
                        (int) Math.min(
                                bins.length - 1, Math.round(Math.log(Math.max(1, timings.totalMs() * 1000)) / BIN))]++;
            }
        }
    }

    /** Says whether to log it: the first few are, and a camera's first of each cause, so that one camera hides no other. */
    synchronized boolean countRejection(String camera, @Nullable String reason) {
        boolean newCause = listedCauses.size() < MAX_LISTED && listedCauses.add(camera + " " + reason);
        return rejected++ < MAX_LISTED || newCause;
    }

    synchronized void wroteTo(Path folder) {
        if (folders.size() < MAX_LISTED) {
            folders.add(folder);
        }
    }

    synchronized long handled() {
        return segmented + skipped + rejected;
    }

    synchronized long rejected() {
        return rejected;
    }

    private double rate() {
        return segmented == 0 ? 0 : segmented * 1e9 / Math.max(1, lastNanos - firstNanos);
    }

    private double quantileMs(double share) {
        long left = (long) Math.ceil(share * segmented);
        int bin = 0;
        while ((left -= bins[bin]) > 0) {
            bin++;
        }
        return Math.exp(bin * BIN) / 1000;
    }

    synchronized String progress(long expected) {
        return String.format(
                Locale.ROOT,
                "%d%s frames, %.1f a second, p50 %.1f ms",
                handled(),
                expected >= handled() && expected > 0 ? "/" + expected : "",
                rate(),
                quantileMs(0.5));
    }

    synchronized String report() {
        List<String> lines = new ArrayList<>();
        lines.add(String.format(
                Locale.ROOT, "Frames    %d segmented, %d skipped, %d rejected", segmented, skipped, rejected));
        if (damaged > 0) {
            lines.add("Damaged   " + damaged + " of the masks are of pictures that were patched up after a loss");
        }
        if (segmented > 0) {
            lines.add(String.format(Locale.ROOT, "Rate      %.1f frames a second", rate()));
            lines.add(String.format(
                    Locale.ROOT,
                    "Time      p50 %.1f ms, p99 %.1f ms%s",
                    quantileMs(0.5),
                    quantileMs(0.99),
                    late > 0 ? ", " + late + " over budget" : ""));
            lines.add(String.format(
                    Locale.ROOT, "Observed  %.1f%% of a whole-frame model run per frame", 100 * observed / segmented));
        }
        folders.forEach(folder -> lines.add("Output    " + folder));
        return String.join(System.lineSeparator(), lines);
    }
}
