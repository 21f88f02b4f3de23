package dev.saccade.engine.internal.budget;

import dev.saccade.engine.internal.cost.CostEstimate;

/**
 * The policy of a budget such as {@code 33ms}: probes are at most so large that they end when the {@link FrameTimeline}
 * says.
 *
 * <p>Three things absorb a wrong forecast, in this order: polish shrinks, the probe is aborted, and the safety margin
 * is used. When the budget is too small for the model, the {@link Regime} changes.
 *
 * @param pricesUsage whether this is {@code auto} on a live camera, which asks more of a probe than a time that the user gave
 */
record TimePolicy(double deadlineMs, boolean pricesUsage) implements BudgetPolicy {
    /** After this many frames in a row with no observation, a probe is run to completion even if that is late. */
    private static final int MAX_MISSED_FRAMES = 2;
    /** The most of the budget that the network, decoding and output can take while the other steps still fit. */
    private static final double MAX_INLINE_FRACTION = 0.6;
    /** A background probe is sized to take this fraction of the budget, so that the next frame can fuse it. */
    private static final double BACKGROUND_FRACTION = 0.75;
    /** A fixed camera's refresh may take this many budgets in the background. No other probe is made meanwhile. */
    private static final double MAX_REFRESH_BUDGETS = 4;

    /** A probe that has no deadline gets at least a whole frame's pixels divided by this, which gives good masks. */
    private static final int GOOD_PROBE_DIVISOR = 5;
    /** The finer flow is computed only within this first fraction of the budget. */
    private static final double FINE_FLOW_FRACTION = 0.3;
    /**
     * Superpixels and samples take about a third as long as carrying and choosing do in all. If the network has less
     * than this many times that, their time gains more there.
     */
    private static final double MIN_NETWORK_RATIO_FOR_REGIONS = 3;

    /**
     * How the budget compares with the smallest probe. It is judged by the best recent times, to ignore bursts of load.
     */
    enum Regime {
        /** The smallest probe fits in the frame. */
        INLINE,
        /** The smallest probe would leave the other steps too little time, so probes run on another thread. */
        BACKGROUND,
        /** The other steps leave no time for any probe. The frame will be late anyway, so it gets a good probe. */
        OVERRUN
    }

    @Override
    public Decision decide(Snapshot now) {
        FrameTimeline timeline = timeline(now);
        double waitEndMs =
                timeline.waitEndMs(now.limits().maxPixels() / now.limits().pixelsPerCell());
        // Where cameras compete, the time would be taken from another camera's frame.
        if (!now.contended()
                && now.pending().isPresent()
                && isWorthWaitingFor(now.pending().get(), waitEndMs)) {
            return new Decision.Wait(waitEndMs);
        }
        return ProbePreconditions.apply(now).orElseGet(() -> nextProbe(now, timeline));
    }

    /** Waiting for a probe that is due in time lets the next one start in this frame, a frame sooner than otherwise. */
    private static boolean isWorthWaitingFor(Snapshot.Pending pending, double waitEndMs) {
        return pending.ageFrames() > 0
                && pending.ageFrames() < ProbePreconditions.MAX_PENDING_FRAMES
                && pending.dueMs() < waitEndMs;
    }

    private Decision nextProbe(Snapshot now, FrameTimeline timeline) {
        CostEstimate.Latency network = now.costs().network();
        Regime regime = regime(now);
        int minPixels = now.limits().minPixels();
        int goodPixels = Math.max(minPixels, now.limits().maxPixels() / GOOD_PROBE_DIVISOR);
        int affordable = affordablePixels(now, timeline, now.probeCells());
        int pixels = Math.max(affordable, minPixels);
        boolean fits = affordablePixels(now, timeline, 0) >= minPixels;

        if (now.purpose() == ProbePurpose.INITIAL) {
            // Setting up a new camera may have used the frame's time, but every later frame builds on this probe.
            int granted = Math.max(pixels, network.pixelsWithin(MAX_INLINE_FRACTION * deadlineMs));
            return Decision.RunNow.toCompletion(regime == Regime.INLINE ? granted : Math.max(granted, goodPixels));
        }
        if (now.purpose() == ProbePurpose.ADDITIONAL) {
            return fits ? new Decision.RunNow(pixels, timeline.lastFusionEndMs()) : Decision.STOP;
        }
        if (now.purpose() == ProbePurpose.REFRESH
                && now.fixedCamera()
                && affordable < now.limits().maxPixels()) {
            // Still cells keep a refresh's labels until the next, and lose nothing by its delay. So it is worth making
            // at full resolution: on a plain wall, both coarse probes and small windows can be broadly wrong.
            return new Decision.Submit(Math.max(goodPixels, network.pixelsWithin(MAX_REFRESH_BUDGETS * deadlineMs)));
        }
        if (regime == Regime.BACKGROUND && affordable < goodPixels) {
            return new Decision.Submit(Math.max(goodPixels, network.pixelsWithin(BACKGROUND_FRACTION * deadlineMs)));
        }
        if (regime == Regime.OVERRUN) {
            return Decision.RunNow.toCompletion(Math.max(pixels, goodPixels));
        }
        if (now.missedFrames() >= MAX_MISSED_FRAMES) {
            return Decision.RunNow.toCompletion(pixels);
        }
        return now.purpose().isMandatory() || fits || smallestProbeMightFit(now, timeline)
                ? new Decision.RunNow(pixels, timeline.lastFusionEndMs())
                : Decision.STOP;
    }

    private Regime regime(Snapshot now) {
        CostEstimate costs = now.costs();
        double smallestProbeMs = costs.network().bestMs(now.limits().minPixels());
        if (smallestProbeMs + costs.bestCodingMs() > MAX_INLINE_FRACTION * deadlineMs) {
            return Regime.BACKGROUND;
        }
        boolean overheadIsKnown = costs.bestOverheadMs() > 0;
        return overheadIsKnown && costs.bestOverheadMs() + smallestProbeMs > deadlineMs
                ? Regime.OVERRUN
                : Regime.INLINE;
    }

    /** The input pixels that fit in the time left, for a probe that has at least {@code minCells} to fuse. */
    private static int affordablePixels(Snapshot now, FrameTimeline timeline, int minCells) {
        CostEstimate.Latency network = now.costs().network();
        int ignoringFusion = network.pixelsWithin(timeline.networkEndMs(0) - now.elapsedMs());
        int cells = Math.max(
                minCells,
                Math.min(ignoringFusion, now.limits().maxPixels())
                        / now.limits().pixelsPerCell());
        return network.pixelsWithin(timeline.networkEndMs(cells) - now.elapsedMs());
    }

    /** It is worth trying: it can be aborted, and only a call can show that the machine's load has fallen again. */
    private static boolean smallestProbeMightFit(Snapshot now, FrameTimeline timeline) {
        int pixels = now.limits().minPixels();
        double fuseMs = now.costs().fuseMsPerCell() * pixels / now.limits().pixelsPerCell();
        return now.elapsedMs() + now.costs().network().bestMs(pixels) + fuseMs < timeline.lastFusionEndMs();
    }

    @Override
    public DetailAllowance detail(Snapshot now) {
        return new DetailAllowance(
                BudgetPolicy.super.detail(now).maxPixels(), timeline(now).networkEndMs(0));
    }

    @Override
    public boolean allowsRegions(Snapshot now) {
        CostEstimate costs = now.costs();
        double carryAndSelectMs = costs.bestOverheadMs() - costs.bestCodingMs();
        return regime(now) != Regime.INLINE
                || timeline(now).networkEndMs(0) - now.elapsedMs() >= MIN_NETWORK_RATIO_FOR_REGIONS * carryAndSelectMs;
    }

    @Override
    public boolean allowsFineFlow(double elapsedMs) {
        return elapsedMs < FINE_FLOW_FRACTION * deadlineMs;
    }

    @Override
    public boolean isWholeFrameCheaper(Snapshot now) {
        CostEstimate costs = now.costs();
        int wholeFrame = now.limits().maxPixels();
        double wholeMs = costs.network().bestMs(wholeFrame)
                + (costs.polishMsPerCell() + costs.fuseMsPerCell())
                        * wholeFrame
                        / now.limits().pixelsPerCell();
        double smallestMs = wholeMs * now.limits().minPixels() / wholeFrame;
        // A model of one input size has no smaller probe, so choosing can only save the whole run.
        double chosenMs = costs.selectMs() + (now.limits().minPixels() < wholeFrame ? smallestMs : 0);
        return wholeMs <= chosenMs && affordablePixels(now, timeline(now), 0) >= wholeFrame;
    }

    private FrameTimeline timeline(Snapshot now) {
        return new FrameTimeline(deadlineMs, now.costs());
    }
}
