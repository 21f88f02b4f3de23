package dev.saccade.bench;

import dev.saccade.engine.model.Network;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Scores Saccade on one labelled sequence, in each {@link Scenario}. */
public final class SequenceScores {
    private SequenceScores() {}

    /**
     * A row for each scenario, in their order, from this many seeds each. Each seed also starts one frame later than the
     * last. What a model makes of the first frame can last a whole clip, and would otherwise be missing from the spread.
     */
    public static List<Row> measure(Dataset data, Network network, int seeds) {
        List<Dataset.Sample> samples = data.samples();
        int lastLabelled = IntStream.range(0, samples.size())
                .filter(index -> samples.get(index).labels() != null)
                .max()
                .orElseThrow(() -> new IllegalArgumentException("the sequence has no labels"));
        Map<Scenario, RowBuilder> rows = new EnumMap<>(Scenario.class);
        for (int seed = 0; seed < seeds; seed++) {
            Dataset part = new Dataset(
                    samples.subList(Math.min(seed, lastLabelled), samples.size()), data.voidIds(), data.foreground());
            Player player = new Player(part, /* stills= */ false, CpuClock.forNetworkThreads(1));
            MaskScorer scorer = null;
            for (Scenario scenario : Scenario.values()) {
                Playback playback = player.play(scenario.runnerOn(network), seed, 0);
                if (scorer == null) {
                    scorer = new MaskScorer(part, network.info(), /* withoutFlicker= */ true, playback.outcomes());
                }
                rows.computeIfAbsent(scenario, unused -> new RowBuilder())
                        .add(playback, scorer.score(playback.outcomes()));
            }
        }
        return rows.entrySet().stream()
                .map(row -> row.getValue()
                        .build(Method.SACCADE.label(), row.getKey().label(), null, null, Double.NaN))
                .toList();
    }
}
