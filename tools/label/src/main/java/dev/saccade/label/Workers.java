package dev.saccade.label;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Works through a list on several threads, hands the results to the caller's thread in order, and shows progress. */
final class Workers implements AutoCloseable {
    /** Enough results may wait that one slow item leaves no thread idle, and few enough that a kill loses little. */
    private static final int PENDING_PER_THREAD = 16;

    private final ExecutorService pool;
    private final int maxPending;
    private final ProgressLine progress;

    /** The work for one item, on any thread. */
    interface Task<T, R> {
        R apply(T item) throws IOException, InterruptedException;
    }

    /** Takes each item's result, on the caller's thread. */
    interface Receiver<T, R> {
        void accept(T item, R result) throws IOException;
    }

    Workers(int threads, ProgressLine progress) {
        this.progress = progress;
        pool = Executors.newFixedThreadPool(threads);
        maxPending = threads * PENDING_PER_THREAD;
    }

    /** Ends at the first exception of a task or of the receiver, and throws it. */
    <T, R> void forEach(String activity, List<T> items, Task<T, R> task, Receiver<T, R> receiver)
            throws IOException, InterruptedException {
        Queue<Future<R>> pending = new ArrayDeque<>();
        long startNanos = System.nanoTime();
        try {
            int submitted = 0;
            for (int index = 0; index < items.size(); index++) {
                while (submitted < items.size() && pending.size() < maxPending) {
                    T item = items.get(submitted++);
                    pending.add(pool.submit(() -> task.apply(item)));
                }
                receiver.accept(items.get(index), resultOf(pending.remove()));
                int done = index + 1;
                progress.show(() -> progressLine(activity, done, items.size(), System.nanoTime() - startNanos));
            }
        } finally {
            progress.clear();
        }
    }

    static String progressLine(String activity, int done, int total, long elapsedNanos) {
        double perSecond = done * 1e9 / elapsedNanos;
        Duration left = Duration.ofSeconds(Math.round((total - done) / perSecond));
        return String.format(
                Locale.ROOT,
                "%s: %d of %d, %.1f a second, %d:%02d:%02d left",
                activity,
                done,
                total,
                perSecond,
                left.toHours(),
                left.toMinutesPart(),
                left.toSecondsPart());
    }

    private static <R> R resultOf(Future<R> future) throws IOException, InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            } else if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            } else if (e.getCause() instanceof Error failure) {
                throw failure;
            }
            throw new IllegalStateException(e);
        }
    }

    /** Drops the tasks that have not started and waits for the others, which may be using native memory. */
    @Override
    public void close() {
        pool.shutdownNow();
        try {
            pool.awaitTermination(1, TimeUnit.HOURS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
