package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.network.FastLog;
import dev.saccade.engine.model.Scores;
import java.util.Arrays;

/** A network's raw output as a {@link ScoreGrid}. Probabilities are read as logits, and ids as one-hot scores. */
final class NetworkScoreGrid implements ScoreGrid {
    private final Scores scores;
    private final boolean ids;
    private final int area;
    private final byte[] best;

    NetworkScoreGrid(Scores scores) {
        this.scores = scores;
        ids = scores.kind() == Scores.Kind.IDS;
        area = scores.size().area();
        best = new byte[area];
        float[] values = scores.values();
        for (int at = 0; ids && at < area; at++) {
            best[at] = (byte) (int) values[at];
        }
        float[] bestScore = Arrays.copyOf(values, area);
        for (int id = 1; !ids && id < scores.classes(); id++) {
            for (int at = 0, from = id * area; at < area; at++, from++) {
                if (values[from] > bestScore[at]) {
                    bestScore[at] = values[from];
                    best[at] = (byte) id;
                }
            }
        }
    }

    @Override
    public Size size() {
        return scores.size();
    }

    @Override
    public int best(int at) {
        return best[at] & 255;
    }

    @Override
    public float score(int at, int id) {
        if (ids) {
            return best(at) == id ? 1 : 0;
        }
        float value = scores.values()[id * area + at];
        return scores.kind() == Scores.Kind.PROBABILITIES ? FastLog.of(value) : value;
    }

    @Override
    public int classesToTry() {
        return ids ? 0 : scores.classes();
    }
}
