package dev.saccade.engine.internal.belief;

/** The Kalman update of single cells, in a belief and in its posterior. A workspace for one grid. */
final class CellUpdater {
    /**
     * Where a coarse refresh contradicts a label, it gets enough gain to bring the cell's age down to this. At the
     * maximum age that is two thirds, which overturns a certain label if the observation gives another class a
     * probability of three quarters. Only a refresh at full resolution gets 1: a coarse one would erase thin objects.
     */
    private static final float AGE_AFTER_REFRESH = Belief.MAX_AGE / 3f;

    /** The gain with which a coarse refresh casts doubt on a settled label. It leaves a certain label standing. */
    private static final int DISPUTE_GAIN = 2 * CellBlender.UNIT / 5;

    /** The variance of such a label, at which a window soon comes to decide. */
    private static final int DISPUTED_VARIANCE = 6 * Belief.VARIANCE_UNIT;

    private final CellBlender blender = new CellBlender();
    private final long[] posterior;
    private int changedLabels;

    /** Prepares to update these cells of the posterior. */
    CellUpdater(long[] posterior) {
        this.posterior = posterior;
    }

    /** The number of labels that have changed since the last call. */
    int takeChangedLabels() {
        int count = changedLabels;
        changedLabels = 0;
        return count;
    }

    /**
     * Fuses one cell of an observation.
     *
     * @param prior the variance of the belief's cell
     * @param noise the variance of the observed cell
     * @param delay the frames with motion since it was observed
     */
    void update(Belief belief, int at, long observed, float prior, float noise, int delay, boolean refresh) {
        long believed = posterior[at];
        float gain = believed == 0 ? 1 : prior / (prior + noise);
        // An observation that agrees with the label confirms it, however coarse it is.
        int olderBy = haveSameLabel(believed, observed) ? 0 : Math.max(0, (belief.age()[at] & 255) - delay);
        if (refresh && olderBy > AGE_AFTER_REFRESH) {
            // The variance cannot tell that a still scene was labelled wrongly, so age alone sets a floor on the gain.
            gain = noise <= Belief.VARIANCE_UNIT ? 1 : Math.max(gain, 1 - AGE_AFTER_REFRESH / olderBy);
        }
        long fused = blender.blend(believed, observed, (int) (gain * CellBlender.UNIT));
        changedLabels += haveSameLabel(believed, fused) ? 0 : 1;
        store(belief, at, fused);
        int maxVariance = Math.max(believed == 0 ? 0 : belief.variance()[at] & 255, Belief.LOST_VARIANCE - 1);
        belief.variance()[at] = (byte) Math.min(maxVariance, (int) (gain * noise + 0.5f));
        // Only a label that the observation has confirmed or replaced is as new as the observation.
        belief.age()[at] = (byte) (delay + (haveSameLabel(fused, observed) ? 0 : (int) ((1 - gain) * olderBy + 0.5f)));
    }

    /**
     * Fuses a coarse observation into a cell whose pixels have not changed. Coarse looks at the same pixels share their
     * errors, so several are no better than one, and the cell stays unsettled until it is seen at full resolution.
     */
    void updateStillCoarsely(Belief belief, int at, long observed, float prior, float noise, boolean refresh) {
        int floor = (int) Math.min(belief.variance()[at] & 255, noise);
        update(belief, at, observed, prior, noise, 0, refresh);
        belief.variance()[at] = (byte) Math.max(belief.variance()[at] & 255, floor);
    }

    /**
     * Compares a coarse refresh with a settled cell. If it overturned the label, thin objects would vanish at every
     * refresh. So it only disputes the label, and the next refresh overturns it unless a window has confirmed it.
     */
    void checkSettled(Belief belief, int at, long observed) {
        if (haveSameLabel(posterior[at], observed)) {
            belief.age()[at] = 0;
            return;
        }
        long doubted = blender.blend(posterior[at], observed, DISPUTE_GAIN);
        if (haveSameLabel(posterior[at], doubted)) {
            store(belief, at, doubted);
        }
        belief.variance()[at] = (byte) DISPUTED_VARIANCE;
        belief.age()[at] = (byte) Math.min(belief.age()[at] & 255, (int) AGE_AFTER_REFRESH);
    }

    private void store(Belief belief, int at, long cell) {
        posterior[at] = cell;
        belief.cells()[at] = cell;
        belief.subpixelOffsetX()[at] = 0;
        belief.subpixelOffsetY()[at] = 0;
    }

    private static boolean haveSameLabel(long one, long other) {
        return PackedCell.label(one ^ other, 0) == 0;
    }
}
