package dev.saccade.ingest;

import dev.saccade.ingest.source.TimeSource;
import dev.saccade.protocol.Losses;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One recording's frames that are published and not yet read. Publishing waits while there are too many, so that
 * retention by size deletes none of them. Retention by time still can, if a reader stays away; those are reported.
 */
final class UnreadFrames {
    private static final Logger LOG = LoggerFactory.getLogger(UnreadFrames.class);
    /** Asking the broker costs CPU, so several frames are let through at a time. */
    private static final Duration MIN_PAUSE = Duration.ofMillis(200);

    private static final Duration MAX_PAUSE = Duration.ofMillis(1600);
    /** Hardly any reader is faster, so a pause of this much for each unread frame does not leave it idle. */
    private static final Duration MIN_TIME_PER_FRAME = Duration.ofNanos(500_000);

    /** The usual wait is a few frames; one this long means that a reader has stopped. */
    private static final long WARN_AFTER_NANOS = Duration.ofSeconds(20).toNanos();

    private final IntFunction<ConsumerProgress.Position> progress;
    private final int maxFrames;
    private final long maxBytes;
    private final Losses losses;
    private final TimeSource time;
    private final Deque<Sent> unread = new ArrayDeque<>();
    private long bytes;
    private Duration pause = MIN_PAUSE;
    /** The partition whose readers were last asked about, and when. */
    private int askedPartition = -1;

    private long askedNanos;

    private record Sent(int partition, long offset, int bytes) {}

    /** {@code progress} says where the readers of a partition are. */
    UnreadFrames(
            IntFunction<ConsumerProgress.Position> progress,
            int maxFrames,
            long maxBytes,
            Losses losses,
            TimeSource time) {
        this.progress = progress;
        this.maxFrames = maxFrames;
        this.maxBytes = maxBytes;
        this.losses = losses;
        this.time = time;
    }

    void add(int partition, long offset, int size) {
        unread.add(new Sent(partition, offset, size));
        bytes += size;
    }

    /**
     * Waits until another frame may be sent, or the thread is interrupted.
     *
     * @param alwaysAllowed this many unread frames are never too many, since their results may need later ones
     */
    void awaitRoom(int alwaysAllowed) {
        waitWhile(() -> unread.size() > alwaysAllowed && !hasRoomBeside(0, 0));
    }

    /** Waits until every frame has been read, or the thread is interrupted. */
    void awaitAllRead() {
        waitWhile(() -> !unread.isEmpty());
    }

    private void waitWhile(BooleanSupplier tooMany) {
        long since = time.nanos();
        boolean warned = false;
        while (tooMany.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
            int before = unread.size();
            int partition = unread.element().partition();
            if (partition == askedPartition) {
                Duration reading = Collections.min(List.of(MAX_PAUSE, MIN_TIME_PER_FRAME.multipliedBy(before)));
                time.sleep(Collections.max(List.of(pause, reading)).minusNanos(time.nanos() - askedNanos));
            }
            askedPartition = partition;
            askedNanos = time.nanos();
            ConsumerProgress.Position position = progress.apply(partition);
            removeBelow(partition, position.nextOffset());
            int expired = removeBelow(partition, position.startOffset());
            adaptPause((double) unread.size() / before);
            if (expired > 0) {
                losses.expired(
                        expired,
                        "retention deleted them from partition " + partition + " before " + position.slowestGroup()
                                + " read them");
                // If the reader is still away, more frames would only be lost in their turn.
                awaitReaders(partition);
            } else if (tooMany.getAsBoolean() && !warned && time.nanos() - since > WARN_AFTER_NANOS) {
                warned = true;
                LOG.warn("{} frames are waiting for {}; is it running?", unread.size(), position.slowestGroup());
            }
        }
    }

    /** Waits longer while the readers have plenty left after a pause, so that they never run out of frames. */
    private void adaptPause(double fractionLeft) {
        if (fractionLeft < 0.5) {
            pause = MIN_PAUSE;
        } else if (fractionLeft > 0.8 && fractionLeft < 1 && pause.compareTo(MAX_PAUSE) < 0) {
            pause = pause.multipliedBy(2);
        }
    }

    private void awaitReaders(int partition) {
        for (boolean warned = false; !Thread.currentThread().isInterrupted(); warned = true, time.sleep(MIN_PAUSE)) {
            ConsumerProgress.Position position = progress.apply(partition);
            if (position.running()) {
                return;
            } else if (!warned) {
                LOG.warn("the rest of the recording waits until the processor and every sink are running again");
            }
        }
    }

    /** Removes the oldest frames, for as long as they are on this partition and before this offset, and counts them. */
    private int removeBelow(int partition, long offset) {
        int removed = 0;
        while (!unread.isEmpty()
                && unread.element().partition() == partition
                && unread.element().offset() < offset) {
            bytes -= unread.remove().bytes();
            removed++;
        }
        return removed;
    }

    /** Whether another frame may be sent, if some are on their way that have not been added yet. */
    boolean hasRoomBeside(int frames, long theirBytes) {
        return unread.size() + frames < maxFrames && bytes + theirBytes < maxBytes;
    }
}
