package dev.saccade.engine.model;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;

/**
 * The options for one call of ONNX Runtime, which stop it at a deadline. It stops between two of the graph's operators.
 */
final class AbortableRun implements AutoCloseable {
    private final OrtSession.RunOptions options;
    private final Deadline.Alarm alarm;
    private boolean closed;
    private boolean aborted;

    AbortableRun(Deadline deadline) throws OrtException {
        options = new OrtSession.RunOptions();
        alarm = deadline.onExpiry(this::abort);
    }

    OrtSession.RunOptions options() {
        return options;
    }

    /** Synchronised with {@link #close}, which frees the native options. */
    private synchronized void abort() {
        if (closed) {
            return;
        }
        try {
            options.setTerminate(true);
            aborted = true;
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    synchronized boolean wasAborted() {
        return aborted;
    }

    @Override
    public synchronized void close() {
        closed = true;
        alarm.close();
        options.close();
    }
}
