package dev.saccade.engine.probe;

import dev.saccade.engine.model.Network;

/** Turns one frame's budget into what the network may do: how many pixels, on which thread, and until when. */
final class Spending {
    /** A frame waits for a background answer that is this many frames old, late or not. */
    static final int MOST_LAG = 30;
    /** After this many frames in a row with no answer, the next probe is made and finished, late or not. */
    private static final int MOST_MISSES = 2;
    /**
     * The network is crowded out if its least probe, with decoding and encoding, takes more than this share of the
     * budget.
     */
    private static final double CROWDED = 0.6;
    /** A background probe is sized to take this share of a budget, so that the next frame has its answer. */
    private static final double BACKGROUND_SHARE = 0.75;
    /** A probe with no deadline to keep gets at least a fifth of a whole run, which is enough for good masks. */
    private static final int USEFUL_PART = 5;

    private final Ledger ledger;
    private final Budget budget;
    private final Stopwatch stopwatch;
    private final ProbeChooser chooser;
    private final NetworkCost cost;
    private final Plan plan;
    /** Judged by the best recent times: a background probe would only add to a busy spell. */
    private final boolean crowded;
    /** The frame will be late whatever is done, so it may as well be good. */
    private final boolean hopeless;

    /** Why a probe is wanted. */
    enum Need {
        /** The belief is blank. */
        FIRST_SIGHT,
        /** Some evidence has reached the greatest age. */
        REFRESH,
        /** The frame's first probe. */
        ROUTINE,
        /** Any later one. */
        FURTHER;

        boolean isWholeFrame() {
            return this == FIRST_SIGHT || this == REFRESH;
        }
    }

    /** What one probe may take. */
    record Allowance(int pixels, boolean inBackground, boolean abortable) {}

    /** Opens a frame in the camera's ledger. */
    Spending(Gaze.Bench bench, Ledger ledger, Budget budget, Stopwatch stopwatch) {
        this.ledger = ledger;
        this.budget = budget;
        this.stopwatch = stopwatch;
        chooser = bench.chooser();
        cost = bench.eye().cost();
        plan = bench.plan();
        ledger.nextFrame();
        if (budget instanceof Budget.Share share) {
            int income = (int) Math.round(share.percent() / 100 * chooser.mostPixels());
            // Only a budget too small for a probe in every frame saves up.
            ledger.setSavedPixels(
                    income >= chooser.leastPixels()
                            ? income
                            : Math.min(ledger.savedPixels(), chooser.leastPixels()) + income);
        }
        double leastMs = cost.bestMs(chooser.leastPixels());
        crowded = budget instanceof Budget.Time time && leastMs + plan.codingMs() > CROWDED * time.milliseconds();
        hopeless = budget instanceof Budget.Time time
                && plan.isHopeless(time.milliseconds(), stopwatch.elapsedMs(), crowded ? 0 : leastMs);
    }

    /** Whether a probe is to be made. */
    boolean allows(Need need) {
        if (need.isWholeFrame() || affordable(0) >= chooser.leastPixels()) {
            return true;
        }
        // The least probe is tried whenever it might fit, since it can be aborted, and a call is how a recovery shows.
        return need == Need.ROUTINE
                && budget instanceof Budget.Time
                && (crowded
                        || mustFinish()
                        || 1e6 * cost.bestMs(chooser.leastPixels()) < limitNanos(chooser.leastPixels() / 4));
    }

    /** The terms of a probe that is to be made, and that covers at least this many cells. */
    Allowance allowance(Need need, int cells) {
        int pixels = Math.max(affordable(cells), chooser.leastPixels());
        if (!(budget instanceof Budget.Time time) || need == Need.FURTHER) {
            return new Allowance(pixels, false, budget instanceof Budget.Time);
        }
        int useful = Math.max(chooser.leastPixels(), chooser.mostPixels() / USEFUL_PART);
        if (need == Need.FIRST_SIGHT) {
            // Setting up for a new camera may have used the time, but the next frames all build on this look.
            int granted = Math.max(pixels, cost.pixelsWithin(CROWDED * time.milliseconds()));
            return new Allowance(crowded || hopeless ? Math.max(granted, useful) : granted, false, false);
        }
        if (crowded && affordable(cells) < useful) {
            return new Allowance(
                    Math.max(useful, cost.pixelsWithin(BACKGROUND_SHARE * time.milliseconds())), true, false);
        }
        return new Allowance(hopeless ? Math.max(pixels, useful) : pixels, false, !mustFinish());
    }

    private boolean mustFinish() {
        return hopeless || ledger.misses() >= MOST_MISSES;
    }

    private int affordable(int cells) {
        if (budget instanceof Budget.Time time) {
            double elapsedMs = stopwatch.elapsedMs();
            int unfused = cost.pixelsWithin(plan.networkEndMs(time.milliseconds(), 0) - elapsedMs);
            // At full resolution a cell is four pixels.
            int covered = Math.max(cells, Math.min(unfused, chooser.mostPixels()) / 4);
            return cost.pixelsWithin(plan.networkEndMs(time.milliseconds(), covered) - elapsedMs);
        }
        return budget instanceof Budget.Share ? ledger.savedPixels() : chooser.mostPixels();
    }

    /** How long a call that starts now may run before its answer would make the mask late. */
    long limitNanos(int cells) {
        return budget instanceof Budget.Time time
                ? (long) (1e6 * (plan.abortMs(time.milliseconds(), cells) - stopwatch.elapsedMs()))
                : Network.Runner.NO_LIMIT;
    }

    /** Whether a chained flow can be mended, with or without a background answer to fuse afterwards. */
    boolean hasTimeToMend(boolean thenFuse) {
        return !(budget instanceof Budget.Time time)
                || stopwatch.elapsedMs() < plan.mendStartMs(time.milliseconds(), thenFuse);
    }

    /** How long to wait for a background answer: not at all, unless it is due in time for this frame. */
    long waitNanos(long dueNanos, int framesOld) {
        if (framesOld >= MOST_LAG) {
            return Long.MAX_VALUE;
        }
        if (!(budget instanceof Budget.Time time)) {
            return 0;
        }
        double endMs = plan.waitEndMs(time.milliseconds());
        return dueNanos - stopwatch.nanosAt(endMs) < 0 ? (long) (1e6 * (endMs - stopwatch.elapsedMs())) : 0;
    }
}
