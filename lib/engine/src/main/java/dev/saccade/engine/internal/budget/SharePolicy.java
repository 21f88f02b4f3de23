package dev.saccade.engine.internal.budget;

/**
 * The policy of a budget such as {@code 20%}: each frame is credited with a fraction of a whole frame's input pixels,
 * and probes spend the credit. Time plays no part, so the masks are the same on every run.
 */
record SharePolicy(double budgetFraction) implements BudgetPolicy {
    @Override
    public Decision decide(Snapshot now) {
        return ProbePreconditions.apply(now).orElseGet(() -> nextProbe(now));
    }

    private static Decision nextProbe(Snapshot now) {
        int minPixels = now.limits().minPixels();
        return now.purpose().isMandatory() || now.creditPixels() >= minPixels
                ? Decision.RunNow.toCompletion(Math.max(now.creditPixels(), minPixels))
                : Decision.STOP;
    }

    /** Credit that is being saved for a coarse probe is not to be had. */
    @Override
    public DetailAllowance detail(Snapshot now) {
        return DetailAllowance.of(income(now.limits()) >= now.limits().minPixels() ? now.creditPixels() : 0);
    }

    private int income(ProbeLimits limits) {
        return (int) Math.round(budgetFraction * limits.maxPixels());
    }

    /** Credit is carried over only when one frame's income is too small for a probe. */
    @Override
    public int creditForFrame(int unspentPixels, ProbeLimits limits) {
        int income = income(limits);
        return income >= limits.minPixels() ? income : Math.min(unspentPixels, limits.minPixels()) + income;
    }
}
