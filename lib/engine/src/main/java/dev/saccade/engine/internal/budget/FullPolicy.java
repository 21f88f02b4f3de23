package dev.saccade.engine.internal.budget;

/** The policy of {@code full}: the whole of every frame, at full resolution. */
record FullPolicy() implements BudgetPolicy {
    @Override
    public Decision decide(Snapshot now) {
        return ProbePreconditions.apply(now)
                .orElseGet(() -> Decision.RunNow.toCompletion(now.limits().maxPixels()));
    }

    @Override
    public DetailAllowance detail(Snapshot now) {
        return DetailAllowance.of(Integer.MAX_VALUE);
    }

    @Override
    public boolean alwaysWholeFrame() {
        return true;
    }
}
