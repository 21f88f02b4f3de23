package dev.saccade.engine.internal.network;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.refine.Refiner;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Submits one segmenter's probes to the {@link InferenceThreads}. A task holds a copy of its frame and nothing of its
 * camera, so a camera can be dropped at any time.
 */
public final class BackgroundProbes implements AutoCloseable {
    private final Network network;
    private final Supplier<Optional<Refiner>> refiners;
    private final InferenceThreads threads;
    private final LongSupplier nanoClock;
    /** At most one for each worker thread. */
    private final Queue<Workspace> idleWorkspaces = new ConcurrentLinkedQueue<>();
    /** The array that carried the last frame to a worker, for the next frame to reuse. */
    private final AtomicReference<byte[]> sparePixels = new AtomicReference<>(new byte[0]);
    /** Weak, so that a finished task's observation lives only as long as its camera wants it. */
    private final Set<Future<?>> submitted = Collections.newSetFromMap(new WeakHashMap<>());
    /** Running tasks hold the read lock, so that {@link #close} can wait for them by taking the write lock. */
    private final ReadWriteLock running = new ReentrantReadWriteLock();

    private boolean closed;

    private record Task(byte[] bgr, Grid grid, Probe probe, long frame) {}

    private record Workspace(WorkingFrame frame, ProbeRunner runner, Optional<Refiner> refiner) {}

    /** The caller keeps the network and the threads, and closes them after this. */
    public BackgroundProbes(
            Network network, Supplier<Optional<Refiner>> refiners, InferenceThreads threads, LongSupplier nanoClock) {
        this.network = network;
        this.refiners = refiners;
        this.threads = threads;
        this.nanoClock = nanoClock;
    }

    /** Whether a probe of this frame could be submitted without waiting for other cameras' probes to end. */
    public boolean hasRoomFor(WorkingFrame frame) {
        return threads.hasRoomFor(3 * frame.size().area());
    }

    /**
     * Starts a probe, after waiting for room in the queue if there is none.
     *
     * @param number of the frame, in its camera
     * @param expectedMs how long the network should take, once a worker is free
     */
    public PendingInference submit(WorkingFrame frame, Grid grid, Probe probe, long number, double expectedMs) {
        Size size = frame.size();
        byte[] spare = Objects.requireNonNull(sparePixels.getAndSet(new byte[0]));
        byte[] bgr = spare.length == 3 * size.area() ? spare : new byte[3 * size.area()];
        frame.copyTo(bgr);
        InferenceThreads.Submitted<PendingInference.Result> task = threads.submit(
                () -> runUnlessClosed(new Task(bgr, grid, probe, number)), bgr.length, nanoClock.getAsLong(), (long)
                        (1e6 * expectedMs));
        submitted.add(task.result());
        return new PendingInference(probe, task.result(), task.dueNanos(), number);
    }

    private PendingInference.Result runUnlessClosed(Task task) {
        running.readLock().lock();
        try {
            if (closed) {
                throw new CancellationException();
            }
            Workspace workspace = Objects.requireNonNullElseGet(
                    idleWorkspaces.poll(),
                    () -> new Workspace(
                            new WorkingFrame(), new ProbeRunner(network, threads, nanoClock), refiners.get()));
            try {
                return run(workspace, task);
            } finally {
                idleWorkspaces.add(workspace);
            }
        } finally {
            running.readLock().unlock();
        }
    }

    private PendingInference.Result run(Workspace workspace, Task task) {
        long startedNanos = nanoClock.getAsLong();
        workspace.frame().load(task.grid().working(), task.bgr(), UnaryOperator.identity());
        sparePixels.set(task.bgr());
        Scores scores = workspace.runner().run(workspace.frame(), task.grid(), task.probe());
        double networkMs = (nanoClock.getAsLong() - startedNanos) / 1e6;
        Observation observation = workspace.runner().observeApart(scores, task.grid(), task.probe(), task.frame());
        int polishSteps = workspace
                .refiner()
                .map(refiner -> refiner.refine(observation, workspace.frame(), task.grid(), scores.size(), () -> true))
                .orElse(0);
        return new PendingInference.Result(observation, networkMs, polishSteps);
    }

    /** Cancels this segmenter's probes, and returns once none is running, so that the network can be closed next. */
    @Override
    public void close() {
        submitted.forEach(task -> task.cancel(true));
        running.writeLock().lock();
        try {
            closed = true;
            idleWorkspaces.forEach(workspace -> workspace.frame().close());
            idleWorkspaces.clear();
        } finally {
            running.writeLock().unlock();
        }
    }
}
