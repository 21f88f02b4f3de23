package dev.saccade.ingest;

import dev.saccade.ingest.source.CameraHealth;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.CameraStatus.State;
import dev.saccade.protocol.ClusterException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes one source on a thread of its own, and closes it at the end. */
final class SourceThread {
    private static final Logger LOG = LoggerFactory.getLogger(SourceThread.class);

    private final Source source;
    private final @Nullable Semaphore turns;
    private final Thread thread;
    private volatile boolean failed;

    /**
     * Starts at once. It first waits for the threads in {@code earlier}, so that a camera's runs never overlap.
     *
     * @param turns null if the source need not {@linkplain Publisher#publishInTurn wait its turn}
     */
    SourceThread(
            Source source,
            Publisher publisher,
            @Nullable Semaphore turns,
            List<SourceThread> earlier,
            Runnable onFailure) {
        this.source = source;
        this.turns = turns;
        Deque<SourceThread> awaited = new ArrayDeque<>(earlier);
        thread = new Thread(() -> publish(publisher, awaited, onFailure), "saccade-ingest");
        thread.setDaemon(true);
        thread.start();
    }

    private void publish(Publisher publisher, Deque<SourceThread> awaited, Runnable onFailure) {
        try (source) {
            while (!awaited.isEmpty()) {
                awaited.remove().thread.join();
            }
            if (turns == null) {
                publisher.publish(source);
            } else {
                publisher.publishInTurn(source, turns);
            }
            stopped(State.ENDED, thread.isInterrupted() ? "ingest was stopped" : "its stream has ended");
        } catch (InterruptException | InterruptedException e) {
            LOG.debug("stopped", e);
            stopped(State.ENDED, "ingest was stopped");
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            String cause = e instanceof SourceException || e instanceof ClusterException
                    ? String.valueOf(e.getMessage())
                    : e.toString();
            failed = true;
            onFailure.run();
            stopped(State.FAILED, cause);
            LOG.error("{}", cause);
            LOG.debug("the source failed", e);
        }
    }

    private void stopped(State state, String why) {
        source.health().ifPresent(health -> health.onStop(state, why));
    }

    Optional<CameraStatus> status() {
        return source.health().map(CameraHealth::status);
    }

    long connectionFailures() {
        return source.health().map(CameraHealth::failures).orElse(0L);
    }

    /** Whether it is a live camera that has stopped for a cause which connecting again does not cover. */
    boolean isFailedCamera() {
        return failed && source.health().isPresent() && source.isLive() && !source.isPaced();
    }

    boolean isReadingRecording() {
        return !isDone() && !source.isLive();
    }

    boolean isDone() {
        return !thread.isAlive();
    }

    /** Asks it to stop, without waiting. */
    void stop() {
        thread.interrupt();
    }

    void awaitEnd(Duration timeout) throws InterruptedException {
        thread.join(timeout.toMillis());
    }
}
