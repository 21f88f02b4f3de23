package dev.saccade.inference.active;

import java.util.Arrays;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The paper's Algorithms 1 and 2: sample, score the regions, probe the best, and repeat while the budget lasts.
 *
 * <p>Departures: a probe may cover many regions and may answer late; unknown unaries may have means and deviations
 * of their own; and {@link Reward#ELC} estimates the labelling change with less noise than the paper's count.
 * An instance is a workspace for one graph and one thread.
 */
public final class ActiveMap {
    /** Alpha-expansion all but always converges in three. */
    private static final int MAP_SWEEPS = 5;
    /** The chance of change, per unit of deviation, that a region keeps when all of a few samples agree on it. */
    private static final float DOUBT = 0.05f;

    private final RegionGraph graph;
    private final ActiveMapSettings settings;
    private final AlphaExpansion expansion;
    private final Samples samples;
    private final LiteralRewards literal;
    private final float[] scores;
    private final float[] change;

    private final boolean[] discarded;
    private final NodeQueue queue;
    private @Nullable Influence influence;
    private int scorings;

    /** What a run did. Each scoring but a random one draws T K samples. */
    public record Effort(int probes, int scorings, int samples) {}

    /** Prepares for a graph, whose edges may change between runs. */
    public ActiveMap(RegionGraph graph, int mostLabels, ActiveMapSettings settings) {
        this.graph = graph;
        this.settings = settings;
        expansion = new AlphaExpansion(graph);
        samples = new Samples(settings, expansion, graph.size(), mostLabels);
        literal = new LiteralRewards(settings, graph.size(), mostLabels);
        scores = new float[graph.size()];
        change = new float[graph.size()];

        discarded = new boolean[graph.size()];
        queue = new NodeQueue(graph.size());
    }

    /**
     * Probes until the budget is spent or every unary is known.
     *
     * @param labels where alpha-expansion starts; overwritten with the MAP under the unaries' final means
     */
    public Effort run(Unaries unaries, int[] labels, Probes probes, SplittableRandom random) {
        start();
        int submitted = 0;
        while (probes.canAfford()) {
            Optional<float[]> rewards = scoreCandidates(unaries, labels, random);
            if (rewards.isEmpty()) {
                break;
            }
            probes.submit(rewards.get(), this::discardAround);
            submitted++;
            probes.poll(unaries);
        }
        probes.poll(unaries);
        solveMap(unaries, labels);
        return new Effort(submitted, scorings, samplesDrawn());
    }

    /**
     * Starts a run whose loop the caller writes, in place of {@link #run}: {@link #scoreCandidates}, probe, repeat;
     * then {@link #solveMap}.
     */
    public void start() {
        influence = settings.reach() > 0 ? new Influence(graph, settings.reach()) : null;
        Arrays.fill(discarded, true);
        scorings = 0;
    }

    /**
     * Each region's expected reward, with negative infinity for those discarded. Algorithm 2 draws new samples only
     * when no candidate is left. The next call overwrites the array.
     *
     * @param labels as for {@link #run}
     * @return empty if every unary is known
     */
    public Optional<float[]> scoreCandidates(Unaries unaries, int[] labels, SplittableRandom random) {
        if (!settings.areaOfInfluence() || !anyCandidate()) {
            score(unaries, labels, random);
            scorings++;
            if (!anyCandidate()) {
                return Optional.empty();
            }
        }
        rank();
        return Optional.of(scores);
    }

    /** The number of Perturb-and-MAP samples drawn since {@link #start}. */
    public int samplesDrawn() {
        return settings.reward() == Reward.RANDOM ? 0 : scorings * samples.count();
    }

    /** A region's label in one of the latest scoring's samples, which count from 0 to T K. */
    public int sampledLabel(int sample, int region) {
        return samples.label(sample, region);
    }

    /** Overwrites {@code labels} with the MAP under the unaries' means, by alpha-expansion from its present values. */
    public void solveMap(Unaries unaries, int[] labels) {
        if (influence != null) {
            influence.spread(unaries);
        }
        expansion.minimise(unaries.means(), unaries.labelCount(), settings.smoothness(), labels, MAP_SWEEPS);
    }

    private boolean anyCandidate() {
        for (boolean out : discarded) {
            if (!out) {
                return true;
            }
        }
        return false;
    }

    private void score(Unaries unaries, int[] map, SplittableRandom random) {
        for (int region = 0; region < map.length; region++) {
            discarded[region] = unaries.deviations()[region] == 0 || graph.area(region) == 0;
        }
        if (settings.reward() == Reward.RANDOM) {
            for (int region = 0; region < map.length; region++) {
                scores[region] = random.nextFloat();
            }
            return;
        }
        solveMap(unaries, map);
        samples.draw(unaries, map, random);
        if (settings.reward() != Reward.ELC) {
            literal.score(samples, map, scores);
            return;
        }
        for (int region = 0; region < map.length; region++) {

            change[region] =
                    graph.area(region) * (samples.dissent(region, map[region]) + DOUBT * unaries.deviations()[region]);
            scores[region] = change[region];
        }
    }

    private void rank() {
        for (int region = 0; region < scores.length; region++) {
            if (discarded[region]) {
                scores[region] = Float.NEGATIVE_INFINITY;
            } else if (influence != null && settings.reward() == Reward.ELC) {
                scores[region] = influence.gain(region, change);
            }
        }
    }

    /** Discards a probed region, and the connected regions that share its label in every sample. */
    private void discardAround(int probed) {
        discarded[probed] = true;
        if (influence != null) {
            influence.cover(probed);
        }
        if (settings.reward() == Reward.RANDOM) {
            return;
        }
        queue.add(probed);
        while (!queue.isEmpty()) {
            int region = queue.remove();
            for (int edge = graph.firstEdge(region); edge < graph.endEdge(region); edge++) {
                int other = graph.neighbour(edge);
                if (!discarded[other] && samples.alwaysAlike(probed, other)) {
                    discarded[other] = true;
                    queue.add(other);
                }
            }
        }
    }
}
