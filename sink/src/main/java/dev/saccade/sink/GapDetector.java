package dev.saccade.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.ExpiredOffsets;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Losses;
import dev.saccade.sink.OffsetRanges.Range;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for every offset of one partition of the frames topic, so that a sink can say how many frames it will never
 * have a result for. Retention may have deleted them before they were segmented, or deleted their timings before the
 * sink read those.
 *
 * <p>An offset that the results have passed over is not a loss by itself. Its result may yet come, because video is
 * reported in display order; it cannot once the {@code pending-offset} header has passed it. And a producer's
 * transactions take up offsets too, so it then counts only where retention is known to have deleted something.
 *
 * <p>It is for one thread, but for {@link #hasReached}.
 */
final class GapDetector {
    private static final long UNKNOWN = -1;
    /** Reached only if one result waits for long while a producer with transactions goes on. */
    private static final int MAX_RANGES = 10_000;
    /** So many fit in the 4096 characters that a broker allows as the metadata of a committed offset. */
    private static final int MAX_SAVED_RANGES = 64;
    /**
     * Where reading starts or resumes in the middle of reordered results, the ones that were not read have offsets
     * among those of about this many that follow.
     */
    private static final int REORDERED_RESULTS = 64;

    private final TopicPartition frames;
    private final Losses losses;
    /** The offsets below {@link #next} that have no result so far. */
    private final OffsetRanges unreported = new OffsetRanges();
    /** One more than the highest offset that has a result, or that the processors are known to have passed. */
    private long next = UNKNOWN;
    /** As the last result gave it. */
    private @Nullable Long pendingOffset;
    /** Whether timings records have expired unread since the last result. */
    private boolean timingsExpired;
    /** An offset below this that gets no result had its timings record deleted. */
    private long expiredBelow;
    /** Retention took no frame below this offset from the processor, or none since a new sink started. */
    private long readBelow;

    private int resultsUntilPastExpiry;
    private int resultsUntilPastStart;
    private long awaitedFrom;
    private volatile long reachedBelow;

    /** What a restart needs. */
    record Saved(
            long next,
            @Nullable Long pendingOffset,
            long expiredBelow,
            long readBelow,
            @Nullable List<Range> unreported) {}

    GapDetector(TopicPartition frames, Losses losses) {
        this.frames = frames;
        this.losses = losses;
    }

    /**
     * Takes up where the sink's last run stopped. A new sink starts with its first result, or when it finds none.
     *
     * @param saved from {@link #save}; with any other text, all below {@code nextOffset} counts as accounted for
     */
    void resume(long nextOffset, String saved) {
        Saved state = read(saved);
        next = state == null ? nextOffset : state.next();
        if (state != null) {
            pendingOffset = state.pendingOffset();
            expiredBelow = state.expiredBelow();
            readBelow = state.readBelow();
            Objects.requireNonNull(state.unreported()).forEach(range -> unreported.add(range.first(), range.end()));
        }
        publishProgress();
    }

    private static @Nullable Saved read(String saved) {
        try {
            Saved state = Json.read(saved.getBytes(UTF_8), Saved.class);
            return state.unreported() == null ? null : state;
        } catch (IllegalArgumentException notOurs) {
            return null;
        }
    }

    /** If there are too many unreported ranges it leaves out the shortest, whose loss would then go uncounted. */
    String save() {
        List<Range> longest = unreported.ranges().stream()
                .sorted(Comparator.comparingLong(range -> range.first() - range.end()))
                .limit(MAX_SAVED_RANGES)
                .sorted(Comparator.comparingLong(Range::first))
                .toList();
        return new String(Json.write(new Saved(next, pendingOffset, expiredBelow, readBelow, longest)), UTF_8);
    }

    /** Makes {@link #hasReached} wait for no frame below an offset. */
    void awaitFrom(long offset) {
        awaitedFrom = offset;
    }

    void onTimingsExpired() {
        timingsExpired = true;
    }

    /**
     * Notes a frame's result.
     *
     * @param pending its {@code pending-offset} header
     * @param framesStart gives the oldest offset left on the partition, and is seldom asked
     */
    void onResult(long offset, @Nullable Long pending, LongSupplier framesStart) {
        int uncertainResults = pending == null ? 1 : REORDERED_RESULTS;
        if (next == UNKNOWN) {
            next = offset;
            resultsUntilPastStart = uncertainResults;
        }
        if (timingsExpired) {
            timingsExpired = false;
            resultsUntilPastExpiry = uncertainResults;
        }
        unreported.add(next, offset);
        unreported.remove(offset);
        unreported.limitTo(MAX_RANGES);
        next = Math.max(next, offset + 1);
        pendingOffset = pending;
        if (resultsUntilPastStart > 0) {
            resultsUntilPastStart--;
            readBelow = next;
        }
        if (resultsUntilPastExpiry > 0) {
            resultsUntilPastExpiry--;
            expiredBelow = next;
        }
        settleBelow(Objects.requireNonNullElse(pending, next), framesStart);
    }

    /**
     * Notes that the sink has read every timings record, so that a gap is found even if no frame follows.
     *
     * @param processed the processors' committed offset, as it was before the timings were found to be at their end.
     *     The results of the last packets below it may still be waiting for their turn
     * @param framesStart the oldest offset that was left on the partition before that
     */
    void onCaughtUp(long processed, long framesStart) {
        long end = Math.max(processed, framesStart);
        if (next != UNKNOWN) {
            unreported.add(next, end);
        }
        next = Math.max(next, end);
        resultsUntilPastStart = 0;
        if (timingsExpired) {
            timingsExpired = false;
            pendingOffset = null;
            expiredBelow = next;
        }
        long deletedBelow = Math.max(expiredBelow, framesStart);
        settleBelow(Math.min(deletedBelow, Objects.requireNonNullElse(pendingOffset, next)), () -> framesStart);
        if (unreported.ceiling(0).orElse(framesStart) >= framesStart) {
            readBelow = Math.max(readBelow, processed);
        }
    }

    /** Reports the deleted frames among the unreported offsets below {@code end}, none of which will get a result. */
    private void settleBelow(long end, LongSupplier framesStart) {
        List<Range> settled = unreported.removeBelow(end);
        if (!settled.isEmpty()) {
            long deletedBelow = Math.max(expiredBelow, framesStart.getAsLong());
            for (Range range : settled) {
                long first = range.first() < expiredBelow ? range.first() : Math.max(range.first(), readBelow);
                report(first, Math.min(range.end(), deletedBelow));
            }
        }
        publishProgress();
    }

    private void report(long first, long end) {
        if (end > first) {
            losses.expired(
                    end - first,
                    "the frames at " + new ExpiredOffsets(frames, first, end)
                            + " have no results here, because retention deleted them or their results before they were read");
        }
    }

    private void publishProgress() {
        reachedBelow = unreported.ceiling(awaitedFrom).orElse(next);
    }

    /** One more than the highest offset that has been dealt with; empty until a new sink knows where it starts. */
    OptionalLong nextOffset() {
        return next == UNKNOWN ? OptionalLong.empty() : OptionalLong.of(next);
    }

    /** Whether every awaited frame up to this offset has been delivered or reported lost. */
    boolean hasReached(long offset) {
        return reachedBelow > offset;
    }
}
