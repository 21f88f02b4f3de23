package dev.saccade.cli.site;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts edits of the cameras file in force, and keeps the last good version after a bad one. It reads the file again and
 * again, because change notices miss network folders, and the links through which Kubernetes replaces a file.
 */
public final class SiteWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SiteWatcher.class);

    /** An editor may write a file in several steps, so an edit counts once the file has stayed the same for this long. */
    public static final Duration SETTLE_TIME = Duration.ofMillis(500);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);
    /** A secret's file may have changed since, or a missing model have arrived. */
    private static final long RETRY_NANOS = Duration.ofSeconds(10).toNanos();

    private final Path file;
    private final long settleNanos;
    private final List<SiteListener> listeners;
    private final LongSupplier nanoClock;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = new Thread(this::watch, "saccade-cameras-file");

    private Site inForce;
    /** What the file held at the last poll; null if it could not be read. */
    private byte @Nullable [] content;

    private long dueNanos;
    private volatile @Nullable String mistake;

    SiteWatcher(Site inForce, Duration settleTime, List<SiteListener> listeners, LongSupplier nanoClock) {
        this.inForce = inForce;
        this.listeners = listeners;
        this.nanoClock = nanoClock;
        file = inForce.file();
        settleNanos = settleTime.toNanos();
        dueNanos = nanoClock.getAsLong() + settleNanos;
    }

    /** Starts watching. The listeners prepare in this order, and commit in the opposite one. */
    public static SiteWatcher start(Site inForce, Duration settleTime, List<SiteListener> listeners) {
        SiteWatcher watcher = new SiteWatcher(inForce, settleTime, listeners, System::nanoTime);
        watcher.thread.setDaemon(true);
        watcher.thread.start();
        return watcher;
    }

    private void watch() {
        try {
            while (!closing.await(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                poll();
            }
        } catch (InterruptedException e) {
            LOG.debug("stopped", e);
        }
    }

    void poll() {
        byte[] read = null;
        IllegalArgumentException unreadable = null;
        try {
            read = SiteParser.readBytes(file);
        } catch (IllegalArgumentException e) {
            unreadable = e;
        }
        if (!Arrays.equals(read, content)) {
            content = read;
            dueNanos = nanoClock.getAsLong() + settleNanos;
        } else if (nanoClock.getAsLong() - dueNanos >= 0) {
            if (read == null) {
                refuse(Objects.requireNonNull(unreadable));
            } else {
                tryToApply(read);
            }
            dueNanos = nanoClock.getAsLong() + RETRY_NANOS;
        }
    }

    private void tryToApply(byte[] bytes) {
        Deque<SiteListener.Change> changes = new ArrayDeque<>();
        Site site;
        try {
            site = SiteParser.parse(file, bytes);
            listeners.forEach(listener -> changes.push(listener.prepare(site)));
        } catch (RuntimeException | LinkageError e) {
            changes.forEach(change -> change.discard().run());
            refuse(e);
            return;
        }
        if (closing.getCount() == 0) {
            changes.forEach(change -> change.discard().run());
            return;
        }
        changes.forEach(change -> change.commit().run());
        String edits = site.changesSince(inForce);
        if (!edits.isEmpty() || mistake != null) {
            LOG.info("{} is in force{}", file, edits.isEmpty() ? " again" : ": " + edits);
        }
        inForce = site;
        mistake = null;
    }

    private void refuse(Throwable error) {
        String message = error instanceof IllegalArgumentException ? error.getMessage() : file + ": " + error;
        if (!Objects.equals(message, mistake)) {
            LOG.error("{}. The last good version of the file stays in force", message);
        }
        mistake = message;
    }

    /** False while the file has a mistake, and an earlier version is in force. */
    public boolean isValid() {
        return mistake == null;
    }

    /** Waits for an edit that is being applied, though not for a long download. None is committed afterwards. */
    @Override
    public void close() {
        closing.countDown();
        try {
            thread.join(CLOSE_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
