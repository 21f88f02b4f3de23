package dev.saccade.bench;

import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Network;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Scores Saccade, or a variant of it, on one labelled sequence, in each {@link Scenario}. */
public final class SequenceScores {
    private SequenceScores() {}

    /**
     * A row for each of the scenarios, in their usual order, from this many seeds each. Each seed also starts one
     * frame later than the last. What a model makes of the first frame can last a whole clip, and would otherwise be
     * missing from the spread.
     */
    public static List<Row> measure(
            Dataset data, Network network, Method method, Settings settings, Set<Scenario> scenarios, int seeds) {
        Methods.Variant variant = Methods.variant(method, network.info(), settings, 1);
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
            for (Scenario scenario : scenarios) {
                Playback playback = player.play(scenario.runnerOn(network, variant), seed, 0);
                if (scorer == null) {
                    scorer = new MaskScorer(part, network.info(), /* withoutFlicker= */ true, playback.outcomes());
                }
                rows.computeIfAbsent(scenario, unused -> new RowBuilder())
                        .add(playback, scorer.score(playback.outcomes()));
            }
        }
        return rows.entrySet().stream()
                .map(row -> row.getValue().build(method.label(), row.getKey().label(), null, null, Double.NaN))
                .toList();
    }
}
