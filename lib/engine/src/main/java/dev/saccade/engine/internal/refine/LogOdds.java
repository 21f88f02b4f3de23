package dev.saccade.engine.internal.refine;

import dev.saccade.engine.internal.belief.PackedCell;

/** Reads and changes the log odds of a packed cell's second class against its first, in fixed point. */
final class LogOdds {
    /** The value that stands for 1. */
    static final int UNIT = 32;
    /** Beyond this, the lesser probability is too small for a cell to store. */
    private static final int LIMIT = 6 * UNIT;

    private static final int[] LOG = new int[PackedCell.CERTAIN + 1];
    /** The lesser of two probabilities, out of 256, for each size of log odds. */
    private static final int[] LESSER = new int[LIMIT + 1];

    static {
        for (int probability = 1; probability < LOG.length; probability++) {
            LOG[probability] = (int) Math.round(UNIT * StrictMath.log(probability));
        }
        for (int odds = 0; odds <= LIMIT; odds++) {
            LESSER[odds] = (int) Math.round(256 / (1 + StrictMath.exp((double) odds / UNIT)));
        }
    }

    private LogOdds() {}

    /** The log odds of a cell that has two classes or more. */
    static int of(long cell) {
        return LOG[PackedCell.probability(cell, 1)] - LOG[PackedCell.probability(cell, 0)];
    }

    /** The cell with the probability of its first two classes divided anew. A third class keeps its own. */
    static long with(long cell, int odds) {
        int total = PackedCell.probability(cell, 0) + PackedCell.probability(cell, 1);
        int lesser = Math.max(1, (total * LESSER[Math.min(LIMIT, Math.abs(odds))]) >> 8);
        int winnerRank = odds > 0 ? 1 : 0;
        long winner = PackedCell.entry(PackedCell.label(cell, winnerRank), total - lesser, 0);
        long loser = PackedCell.entry(PackedCell.label(cell, 1 - winnerRank), lesser, 0);
        // An entry has its probability in its high bits, so the greater entry is the likelier.
        int third = (int) (cell >>> 32);
        return winner | (long) Math.max((int) loser, third) << 16 | (long) Math.min((int) loser, third) << 32;
    }
}
