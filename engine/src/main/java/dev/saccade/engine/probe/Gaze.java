package dev.saccade.engine.probe;

import dev.saccade.engine.belief.Belief;
import dev.saccade.engine.belief.Cells;
import dev.saccade.engine.belief.Drift;
import dev.saccade.engine.belief.Tracker;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;

/**
 * One frame's spending on the network. It says what the budget affords, runs the probes that an {@link Attention}
 * picks, and fuses their answers. Whatever is picked, it keeps a minimum rate of probes and a maximum age of evidence.
 */
public final class Gaze {
    /** When any cell has gone this many frames unseen, the next probe is the whole frame. */
    public static final int REFRESH_AGE = 30;
    /** A frame waits for a background answer that is this many frames old, late or not. */
    public static final int MOST_LAG = 30;
    /** After this many frames in a row with no answer, the next probe is made and finished, late or not. */
    private static final int MOST_MISSES = 2;
    /** A model is slower than the budget if its least probe takes more than this share of it. */
    private static final double SLOW = 0.6;
    /** A background probe is sized to take this many budgets. */
    private static final int BACKGROUND_BUDGETS = 4;
    /** A probe with no deadline to keep gets at least a fifth of a whole run, which is enough for good masks. */
    private static final int USEFUL_PART = 5;

    /** Out of 255: even a sure cell is worth a look once its variance has grown enough. */
    private static final int LEAST_DOUBT = 8;

    private final Bench bench;
    private final Belief belief;
    private final Ledger ledger;
    private final Budget budget;
    private final Stopwatch stopwatch;
    private final SplittableRandom random;
    private final ProbeChooser chooser;
    /** The frame will be late whatever is done, so it may as well be good. */
    private final boolean hopeless;

    private boolean overdue;
    private boolean probed;
    private final List<Box> looks = new ArrayList<>();
    private int spentPixels;
    private int collectedPixels;

    /** The workspaces that a gaze uses. */
    public record Bench(Frame frame, byte[][] lab, Eye eye, Tracker tracker, ProbeChooser chooser, Plan plan) {}

    /** Starts on a frame whose belief has been carried, and fuses a background answer if one is waiting. */
    public Gaze(
            Bench bench, Belief belief, Ledger ledger, Budget budget, Stopwatch stopwatch, SplittableRandom random) {
        this.random = random;
        this.bench = bench;
        this.belief = belief;
        this.ledger = ledger;
        this.budget = budget;
        this.stopwatch = stopwatch;
        chooser = bench.chooser();
        if (budget instanceof Budget.Share share) {
            int income = (int) Math.round(share.percent() / 100 * chooser.mostPixels());
            // Only a budget too small for a probe in every frame saves up.
            ledger.setSavedPixels(
                    income >= chooser.leastPixels()
                            ? income
                            : Math.min(ledger.savedPixels(), chooser.leastPixels()) + income);
        }
        ledger.nextFrame();
        collect(0);
        hopeless = budget instanceof Budget.Time time
                && bench.plan()
                        .isHopeless(
                                time.milliseconds(),
                                stopwatch.elapsedMs(),
                                isSlow(time) ? 0 : bench.eye().cost().bestMs(chooser.leastPixels()));
        overdue = belief.isBlank() || belief.oldest() >= REFRESH_AGE;
    }

    /** Whether another probe fits, or must be made whether it fits or not. */
    public boolean canAfford() {
        if (ledger.pending() != null || spentPixels >= chooser.mostPixels()) {
            return false;
        } else if (!probed) {
            return mustLook() || affordable() >= chooser.leastPixels();
        }
        return spentPixels > 0 && affordable() >= chooser.leastPixels();
    }

    private boolean mustLook() {
        return overdue
                || hopeless
                || (budget instanceof Budget.Time time
                        && (ledger.misses() >= MOST_MISSES || isSlow(time) || isWorthTrying(time)));
    }

    /** The least probe is tried whenever it might fit, since it can be aborted, and a call is also how a recovery shows. */
    private boolean isWorthTrying(Budget.Time time) {
        return bench.eye().cost().bestMs(chooser.leastPixels())
                < bench.plan().abortMs(time.milliseconds()) - stopwatch.elapsedMs();
    }

    /** A busy spell alone does not count: a background probe would only add to it. */
    private boolean isSlow(Budget.Time time) {
        return bench.eye().cost().bestMs(chooser.leastPixels()) > SLOW * time.milliseconds();
    }

    private int affordable() {
        if (budget instanceof Budget.Time time) {
            return bench.eye()
                    .cost()
                    .pixelsWithin(bench.plan().networkEndMs(time.milliseconds()) - stopwatch.elapsedMs());
        }
        return budget instanceof Budget.Share ? ledger.savedPixels() : chooser.mostPixels();
    }

    /**
     * Makes one probe: now if it fits the budget, and otherwise in the background.
     *
     * @param choice from a number of input pixels to a probe of at most that many
     */
    public Probe probe(IntFunction<Probe> choice) {
        int pixels = affordable();
        boolean inBackground = false;
        if (pixels < chooser.leastPixels() && budget instanceof Budget.Time time && isSlow(time) && !belief.isBlank()) {
            inBackground = true;
            pixels = bench.eye().cost().pixelsWithin(BACKGROUND_BUDGETS * time.milliseconds());
        }
        if (inBackground || hopeless) {
            pixels = Math.max(pixels, chooser.mostPixels() / USEFUL_PART);
        }
        if (belief.isBlank() && budget instanceof Budget.Time time) {
            // Setting up for a new camera may have used the time, but the next frames all build on this look.
            pixels = Math.max(pixels, bench.eye().cost().pixelsWithin(SLOW * time.milliseconds()));
        }
        pixels = Math.max(pixels, chooser.leastPixels());
        Probe probe = vary(overdue ? chooser.whole(pixels) : choice.apply(pixels));
        stopwatch.lap(Stage.SELECT);
        if (inBackground) {
            send(probe);
        } else {
            run(probe, limitNanos());
        }
        probed = true;
        overdue = false;
        return probe;
    }

    /** Mirrors every other probe, at random, if the model allows: the errors then differ, and fusion cancels some. */
    public Probe vary(Probe probe) {
        return !belief.isBlank() && bench.eye().mayMirror() && random.nextBoolean() ? probe.mirror() : probe;
    }

    private long limitNanos() {
        if (budget instanceof Budget.Time time && !belief.isBlank() && !hopeless && ledger.misses() < MOST_MISSES) {
            return (long) (1e6 * (bench.plan().abortMs(time.milliseconds()) - stopwatch.elapsedMs()));
        }
        return Network.Runner.NO_LIMIT;
    }

    /** Runs a probe on this thread, whatever the budget, and fuses its answer unless it is aborted at the limit. */
    public void run(Probe probe, long limitNanos) {
        Scores scores = bench.eye().look(bench.frame(), probe, limitNanos);
        stopwatch.lap(Stage.MODEL);

        ledger.setSavedPixels(Math.max(0, ledger.savedPixels() - probe.input().area()));
        if (scores != null) {
            bench.tracker().fuse(belief, bench.eye().read(scores, probe));
            spentPixels += probe.input().area();
            ledger.answered();
            looks.add(probe.box());
            stopwatch.lap(Stage.FUSE);
        }
    }

    /** Starts a probe in the background, whatever the budget. No other may be out. */
    public void send(Probe probe) {
        ledger.expect(bench.eye().send(bench.frame(), probe), probe, belief.size());
        looks.add(probe.box());
        stopwatch.lap(Stage.MODEL);
    }

    /** Gives a background probe the time that the frame can spare, and fuses its answer if it comes. */
    public void poll() {
        Drift drift = ledger.drift();
        if (drift != null) {
            collect(
                    budget instanceof Budget.Time time && drift.frames() < MOST_LAG
                            ? (long) (1e6 * (bench.plan().networkEndMs(time.milliseconds()) - stopwatch.elapsedMs()))
                            : Long.MAX_VALUE);
        }
    }

    private void collect(long waitNanos) {
        Future<Eye.Answer> pending = ledger.pending();
        Drift drift = ledger.drift();
        if (pending == null || drift == null) {
            return;
        }
        stopwatch.lap(Stage.SELECT);
        try {
            Eye.Answer answer = pending.get(waitNanos, TimeUnit.NANOSECONDS);
            stopwatch.lap(Stage.MODEL);
            ledger.dropPending();
            bench.eye().cost().record(ledger.pendingPixels(), answer.milliseconds());
            bench.tracker().fuseLate(belief, answer.evidence(), drift);
            collectedPixels += ledger.pendingPixels();
            stopwatch.lap(Stage.FUSE);
        } catch (TimeoutException e) {
            stopwatch.lap(Stage.MODEL);
        } catch (ExecutionException e) {
            ledger.dropPending();
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The input pixels of the answers fused in this frame, as a share of a whole-frame run's. */
    public double observed() {
        return (double) (spentPixels + collectedPixels) / chooser.mostPixels();
    }

    /** Each cell's doubt times its variance: how likely a fresh look is to change it, judged by the cell alone. */
    public ProbeChooser.Interest doubt() {
        long[] view = bench.tracker().view();
        int width = belief.size().width();

        return (x, y) -> (Cells.WHOLE + LEAST_DOUBT - Cells.share(view[y * width + x], 0))
                * (belief.variance()[y * width + x] & 255);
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
