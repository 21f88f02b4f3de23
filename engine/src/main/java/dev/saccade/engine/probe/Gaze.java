package dev.saccade.engine.probe;

import dev.saccade.engine.belief.Belief;
import dev.saccade.engine.belief.Cells;
import dev.saccade.engine.belief.Drift;
import dev.saccade.engine.belief.Evidence;
import dev.saccade.engine.belief.Tracker;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.motion.MotionFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One frame's use of the network: runs the probes that an {@link Attention} picks, as its {@link Spending} allows, and
 * fuses their answers.
 */
public final class Gaze {
    /** When any cell has gone this many frames unseen, the next probe is the whole frame. */
    public static final int REFRESH_AGE = 30;

    /** Out of 255: even a sure cell is worth a look once its variance has grown enough. */
    private static final int LEAST_DOUBT = 2;

    /** What is added as the variance nears its greatest, as where something new has appeared. */
    private static final int LOST_DOUBT = 48;

    private final Bench bench;
    private final Belief belief;
    private final Ledger ledger;
    private final Stopwatch stopwatch;
    private final SplittableRandom random;
    private final ProbeChooser chooser;
    private final Spending spending;
    private final List<Box> looks = new ArrayList<>();
    private Spending.Need need;
    private @Nullable Arrival arrival;
    private int fusedCells;
    private int spentPixels;
    private int collectedPixels;

    /** A background answer that has not been fused yet. */
    private record Arrival(Evidence evidence, Drift drift) {}

    /** The workspaces that a gaze uses. */
    public record Bench(
            Frame frame,
            byte[][] lab,
            Eye eye,
            MotionFinder motion,
            Tracker tracker,
            ProbeChooser chooser,
            Plan plan) {}

    /** Starts on a frame whose belief has been carried, and takes a background answer if one is ready in time. */
    public Gaze(
            Bench bench, Belief belief, Ledger ledger, Budget budget, Stopwatch stopwatch, SplittableRandom random) {
        this.random = random;
        this.bench = bench;
        this.belief = belief;
        this.ledger = ledger;
        this.stopwatch = stopwatch;
        chooser = bench.chooser();
        spending = new Spending(bench, ledger, budget, stopwatch);
        collect();
        // An answer for the whole frame does not change where to look next, so the next probe need not wait for it.
        if (arrival != null && !arrival.evidence().box().size().equals(belief.size())) {
            fuseArrival();
        }
        need = belief.isBlank()
                ? Spending.Need.FIRST_SIGHT
                : arrival == null && belief.oldest() >= REFRESH_AGE ? Spending.Need.REFRESH : Spending.Need.ROUTINE;
    }

    /** Whether another probe fits, or must be made whether it fits or not. */
    public boolean canAfford() {
        boolean stopped = ledger.pending() != null || (need == Spending.Need.FURTHER && spentPixels == 0);
        return !stopped && spentPixels < chooser.mostPixels() && spending.allows(need);
    }

    /**
     * Makes one probe, on this thread or in the background.
     *
     * @param choice from a number of input pixels to a probe of at most that many
     */
    public Probe probe(IntFunction<Probe> choice) {
        if (arrival != null && !spending.allowance(need, 0).inBackground()) {
            fuseArrival();
        }
        Spending.Allowance allowance =
                spending.allowance(need, need.isWholeFrame() ? belief.size().area() : 0);
        Probe probe = need.isWholeFrame() ? chooser.whole(allowance.pixels()) : choice.apply(allowance.pixels());
        // A coarse window has more cells to fuse than its pixels suggest, which leaves the network less time.
        if (allowance.abortable()
                && !need.isWholeFrame()
                && 3 * probe.box().size().area() > probe.input().area()) {
            allowance = spending.allowance(need, probe.box().size().area());
            probe = allowance.pixels() < probe.input().area() ? choice.apply(allowance.pixels()) : probe;
        }
        probe = vary(probe);
        stopwatch.lap(Stage.SELECT);
        if (allowance.inBackground()) {
            send(probe);
        } else {
            run(
                    probe,
                    allowance.abortable()
                            ? spending.limitNanos(probe.box().size().area())
                            : Network.Runner.NO_LIMIT);
        }
        need = Spending.Need.FURTHER;
        return probe;
    }

    /** Mirrors every other probe, at random, if the model allows: the errors then differ, and fusion cancels some. */
    public Probe vary(Probe probe) {
        return !belief.isBlank() && bench.eye().mayMirror() && random.nextBoolean() ? probe.mirror() : probe;
    }

    /** Runs a probe on this thread, whatever the budget, and fuses its answer unless it is aborted at the limit. */
    public void run(Probe probe, long limitNanos) {
        fuseArrival();
        Scores scores = bench.eye().look(bench.frame(), probe, limitNanos);
        stopwatch.lap(Stage.MODEL);

        ledger.setSavedPixels(Math.max(0, ledger.savedPixels() - probe.input().area()));
        if (scores != null) {
            bench.tracker().fuse(belief, bench.eye().read(scores, probe));
            spentPixels += probe.input().area();
            ledger.answered();
            fusedCells += probe.box().size().area();
            looks.add(probe.box());
            stopwatch.lap(Stage.FUSE);
        }
    }

    /** Starts a probe in the background, whatever the budget. No other may be out. */
    public void send(Probe probe) {
        ledger.expect(bench.eye().send(bench.frame(), probe), belief.size(), bench.lab());
        looks.add(probe.box());
        stopwatch.lap(Stage.MODEL);
    }

    private void collect() {
        Eye.Errand pending = ledger.pending();
        Drift drift = ledger.drift();
        if (pending == null || drift == null) {
            return;
        }
        stopwatch.lap(Stage.SELECT);
        try {
            Eye.Answer answer =
                    pending.answer().get(spending.waitNanos(pending.dueNanos(), drift.frames()), TimeUnit.NANOSECONDS);
            stopwatch.lap(Stage.MODEL);
            ledger.dropPending();
            bench.eye().cost().record(pending.pixels(), answer.milliseconds());
            ledger.answered();
            collectedPixels += pending.pixels();
            arrival = new Arrival(answer.evidence(), drift);
        } catch (TimeoutException e) {
            stopwatch.lap(Stage.MODEL);
        } catch (CancellationException e) {
            // The segmenter that sent it was closed, and the camera has moved to this one.
            ledger.dropPending();
        } catch (ExecutionException e) {
            ledger.dropPending();
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends the frame's gaze: fuses what is left, and spends spare time on the path of a probe that is still out. */
    public void finish() {
        fuseArrival();
        Drift drift = ledger.drift();
        if (drift != null) {
            mendIfTime(drift);
        }
    }

    private void mendIfTime(Drift drift) {
        // A single step was mended when it was found.
        if (drift.frames() > 1 && spending.hasTimeToMend(arrival != null)) {
            drift.mend(bench.motion(), bench.lab());
            stopwatch.lap(Stage.CARRY);
        }
    }

    private void fuseArrival() {
        if (arrival != null) {
            mendIfTime(arrival.drift());
            bench.tracker().fuseLate(belief, arrival.evidence(), arrival.drift());
            arrival = null;
            stopwatch.lap(Stage.FUSE);
        }
    }

    /** What this frame has fused. */
    public Plan.Fused fused() {
        return new Plan.Fused(fusedCells, collectedPixels > 0);
    }

    /** The input pixels of the answers fused in this frame, as a share of a whole-frame run's. */
    public double observed() {
        return (double) (spentPixels + collectedPixels) / chooser.mostPixels();
    }

    /** Each cell's doubt times its variance: how likely a fresh look is to change it, judged by the cell alone. */
    public ProbeChooser.Interest doubt() {
        long[] view = bench.tracker().view();
        int width = belief.size().width();

        return (x, y) -> {
            int variance = belief.variance()[y * width + x] & 255;
            float lost = (float) variance / Belief.MOST_VARIANCE;
            return (Cells.WHOLE + LEAST_DOUBT + LOST_DOUBT * lost * lost * lost - Cells.share(view[y * width + x], 0))
                    * variance;
        };
    }

    /** The workspaces. */
    public Bench bench() {
        return bench;
    }

    /** What this frame's probes cover, but for any that was aborted. */
    public List<Box> looks() {
        return List.copyOf(looks);
    }

    /** The camera's belief. */
    public Belief belief() {
        return belief;
    }

    /** The frame's clock. */
    public Stopwatch stopwatch() {
        return stopwatch;
    }
}
