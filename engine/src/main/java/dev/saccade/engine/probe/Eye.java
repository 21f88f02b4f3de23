package dev.saccade.engine.probe;

import dev.saccade.engine.belief.Evidence;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.ScoreReader;
import dev.saccade.engine.model.Scores;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Runs probes through a network, on the caller's thread or in the background. A workspace for one thread. */
public final class Eye implements AutoCloseable {
    private final ModelInfo model;
    private final Network.Runner runner;
    private final ScoreReader reader = new ScoreReader();
    private final Network.Runner backgroundRunner;
    private final ScoreReader backgroundReader = new ScoreReader();
    private final Executor background;
    private final @Nullable ExecutorService owned;
    private final LongSupplier nanoClock;
    private final NetworkCost cost = new NetworkCost();
    private long[] cells = new long[0];
    private @Nullable Errand lastSent;

    /** A background probe's evidence, and how long the network took over it. */
    record Answer(Evidence evidence, double milliseconds) {}

    /** A background probe: its answer, its input pixels, and the clock's reading at which it may first be expected. */
    record Errand(Future<Answer> answer, int pixels, long dueNanos) {}

    /** Runs slow probes on the given executor, or else on a thread of its own. */
    public Eye(Network network, LongSupplier nanoClock, @Nullable Executor background) {
        this.nanoClock = nanoClock;
        model = network.info();
        runner = network.runner();
        backgroundRunner = network.runner();
        owned = background != null
                ? null
                : Executors.newSingleThreadExecutor(task -> {
                    Thread thread = new Thread(task, "saccade-probe");
                    thread.setDaemon(true);
                    return thread;
                });
        this.background = Objects.requireNonNullElse(background, owned);
    }

    /** What the calls so far say of the network's speed. */
    public NetworkCost cost() {
        return cost;
    }

    /** Runs the network at several sizes to learn its speed. It overwrites the frame. */
    public void time(Frame frame) {
        Size size = new Size(480, 360);
        frame.load(size, new byte[3 * size.area()], model::workingSize);
        ProbeChooser chooser = new ProbeChooser(model, frame.working());
        for (int divisor : model.fixedInput() != null ? new int[] {1} : new int[] {3, 16, 8, 5}) {
            Probe probe = chooser.whole(Math.max(chooser.leastPixels(), chooser.mostPixels() / divisor));
            // The best of three: start-up is a busy time, and the first call also grows the runtime's arena.
            long least = Long.MAX_VALUE;
            for (int call = 0; call < 3; call++) {
                long started = nanoClock.getAsLong();
                runner.run(pixels(frame, probe), probe.input(), Network.Runner.NO_LIMIT);
                least = Math.min(least, nanoClock.getAsLong() - started);
            }
            cost.record(probe.input().area(), least / 1e6);
        }
    }

    /** Runs a probe now. Returns null if it was aborted at the limit. */
    public @Nullable Scores look(Frame frame, Probe probe, long limitNanos) {
        long started = nanoClock.getAsLong();
        Scores scores = runner.run(pixels(frame, probe), probe.input(), limitNanos);
        double milliseconds = (nanoClock.getAsLong() - started) / 1e6;
        if (scores == null) {
            cost.recordAborted(probe.input().area(), milliseconds);
        } else {
            cost.record(probe.input().area(), milliseconds);
        }
        return scores;
    }

    /** Reads a probe's scores. The next call overwrites the evidence. */
    public Evidence read(Scores scores, Probe probe) {
        int area = probe.box().size().area();
        cells = cells.length < area ? new long[area] : cells;
        return read(reader, scores, probe, cells);
    }

    private static Evidence read(ScoreReader reader, Scores scores, Probe probe, long[] cells) {
        reader.read(scores, probe.box().size(), probe.mirrored(), cells);
        return new Evidence(probe.box(), cells, probe.variance());
    }

    /** Whether the model's classes mean the same in a mirror. */
    boolean mayMirror() {
        return model.mirror();
    }

    /** Sends a probe off, with a copy of what it sees. */
    Errand send(Frame frame, Probe probe) {
        byte[] bgr = Arrays.copyOf(pixels(frame, probe), 3 * probe.input().area());
        FutureTask<Answer> task = new FutureTask<>(() -> {
            long started = nanoClock.getAsLong();
            Scores scores = Objects.requireNonNull(backgroundRunner.run(bgr, probe.input(), Network.Runner.NO_LIMIT));
            double milliseconds = (nanoClock.getAsLong() - started) / 1e6;
            return new Answer(
                    read(
                            backgroundReader,
                            scores,
                            probe,
                            new long[probe.box().size().area()]),
                    milliseconds);
        });
        long now = nanoClock.getAsLong();
        // Other cameras' probes may be ahead of it.
        long queuedNanos = lastSent == null || lastSent.answer().isDone() ? 0 : Math.max(0, lastSent.dueNanos() - now);
        int pixels = probe.input().area();
        lastSent = new Errand(task, pixels, now + queuedNanos + (long) (1e6 * cost.bestMs(pixels)));
        background.execute(task);
        return lastSent;
    }

    private static byte[] pixels(Frame frame, Probe probe) {
        Box box = probe.box();
        return frame.crop(
                new Box(2 * box.left(), 2 * box.top(), 2 * box.width(), 2 * box.height()),
                probe.input(),
                probe.mirrored());
    }

    /** Waits for a call in progress, since the network may be closed next. */
    @Override
    public void close() {
        if (owned != null) {
            owned.shutdownNow().forEach(unstarted -> ((Future<?>) unstarted).cancel(false));
            try {
                owned.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
