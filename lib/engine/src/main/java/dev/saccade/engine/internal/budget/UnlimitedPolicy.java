package dev.saccade.engine.internal.budget;

/**
 * The policy of {@code auto} on a recording: any probe that is worth its price is made, up to a whole-frame run's
 * pixels in one frame. Time plays no part, so the masks are the same on every run.
 */
record UnlimitedPolicy() implements BudgetPolicy {
    @Override
    public Decision decide(Snapshot now) {
        int leftPixels = now.limits().maxPixels() - now.spentPixels();
        return ProbePreconditions.apply(now)
                .orElse(
                        leftPixels >= now.limits().minPixels()
                                ? Decision.RunNow.toCompletion(leftPixels)
                                : Decision.STOP);
    }

    @Override
    public boolean pricesUsage() {
        return true;
    }
}
