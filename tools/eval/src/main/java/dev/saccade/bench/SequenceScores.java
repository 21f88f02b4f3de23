package dev.saccade.bench;

import dev.saccade.engine.model.Network;
import java.util.ArrayList;
import java.util.List;

/** Scores Saccade on one labelled sequence, in each {@link Scenario}. */
public final class SequenceScores {
    private SequenceScores() {}

    /** A row for each scenario, in their order, from this many seeds each. */
    public static List<Row> measure(Dataset data, Network network, int seeds) {
        if (!data.isLabelled()) {
            throw new IllegalArgumentException("the sequence has no labels");
        }
        Player player = new Player(data, /* stills= */ false, CpuClock.forNetworkThreads(1));
        List<Row> rows = new ArrayList<>();
        MaskScorer scorer = null;
        for (Scenario scenario : Scenario.values()) {
            RowBuilder row = new RowBuilder();
            for (int seed = 0; seed < seeds; seed++) {
                Playback playback = player.play(scenario.runnerOn(network), seed, 0);
                if (scorer == null) {
                    scorer = new MaskScorer(data, network.info(), /* withoutFlicker= */ true, playback.outcomes());
                }
                row.add(playback, scorer.score(playback.outcomes()));
            }
            rows.add(row.build(Method.SACCADE.label(), scenario.label(), null, null, Double.NaN));
        }
        return rows;
    }
}
