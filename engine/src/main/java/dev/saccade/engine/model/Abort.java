package dev.saccade.engine.model;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stops one call of ONNX Runtime at a time limit. It takes effect between two of the graph's operators. */
final class Abort implements AutoCloseable {
    private final OrtSession.RunOptions options;
    private final @Nullable Future<?> alarm;
    private boolean closed;
    private boolean fired;

    Abort(ScheduledExecutorService watchdog, long limitNanos) throws OrtException {
        options = new OrtSession.RunOptions();
        alarm = limitNanos == Network.Runner.NO_LIMIT
                ? null
                : watchdog.schedule(this::fire, limitNanos, TimeUnit.NANOSECONDS);
    }

    OrtSession.RunOptions options() {
        return options;
    }

    /** Synchronised with {@link #close}, which frees the native options. */
    private synchronized boolean fire() throws OrtException {
        if (!closed) {
            fired = true;
            options.setTerminate(true);
        }
        return fired;
    }

    synchronized boolean fired() {
        return fired;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (alarm != null) {
            alarm.cancel(false);
        }
        options.close();
    }
}
