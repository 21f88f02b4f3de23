package dev.saccade.engine.internal.network;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * An executor with no threads, whose tasks run when its owner says. With it, benchmarks and tests decide exactly when a
 * background probe ends.
 */
public final class ManualExecutor extends AbstractExecutorService {
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private volatile boolean shutDown;

    /** Whether no task is waiting. */
    public boolean isIdle() {
        return queue.isEmpty();
    }

    /** Runs the oldest waiting task on the calling thread. */
    public void runNext() {
        queue.remove().run();
    }

    @Override
    public void execute(Runnable task) {
        if (shutDown) {
            throw new RejectedExecutionException();
        }
        queue.add(task);
    }

    @Override
    public void shutdown() {
        shutDown = true;
    }

    @Override
    public List<Runnable> shutdownNow() {
        shutdown();
        List<Runnable> unstarted = List.copyOf(queue);
        queue.clear();
        return unstarted;
    }

    @Override
    public boolean isShutdown() {
        return shutDown;
    }

    @Override
    public boolean isTerminated() {
        return shutDown && queue.isEmpty();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return isTerminated();
    }
}
