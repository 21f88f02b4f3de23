package dev.saccade.engine.internal.network;

import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.geometry.Probe;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A probe that was submitted to the background and has not been collected. */
public final class PendingInference {
    private final Probe probe;
    private final Future<Result> future;
    private final long dueNanos;
    private final long frame;

    /** The probe's polished observation, the time that the network took, and the solver's steps. */
    public record Result(Observation observation, double networkMs, int polishSteps) {}

    PendingInference(Probe probe, Future<Result> future, long dueNanos, long frame) {
        this.probe = probe;
        this.future = future;
        this.dueNanos = dueNanos;
        this.frame = frame;
    }

    /** What was asked. */
    public Probe probe() {
        return probe;
    }

    /** The earliest clock reading at which the result is expected. */
    public long dueNanos() {
        return dueNanos;
    }

    /** The number of the frame that it sees. */
    public long frame() {
        return frame;
    }

    /** Waits at most this long, which may be 0 or infinite, and returns whether the probe has ended in any way. */
    public boolean awaitEnd(double milliseconds) {
        try {
            future.get((long) (1e6 * milliseconds), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (TimeoutException | CancellationException | ExecutionException e) {
            // The future keeps its state, which is read below and by result().
        }
        return future.isDone();
    }

    /**
     * The result of a probe that has ended. If the network threw, so does this.
     *
     * @return empty if the probe was cancelled, as when the segmenter that submitted it has been closed
     */
    public Optional<Result> result() {
        try {
            return Optional.of(future.get());
        } catch (CancellationException e) {
            return Optional.empty();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        }
    }

    /** Gives up on the result. A call of the network that has started runs to its end. */
    public void cancel() {
        future.cancel(false);
    }
}
