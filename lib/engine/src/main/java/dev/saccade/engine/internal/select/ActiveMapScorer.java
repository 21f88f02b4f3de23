package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.Tuning;
import dev.saccade.inference.active.ActiveMap;
import dev.saccade.inference.active.ActiveMapSettings;
import dev.saccade.inference.active.Reward;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Scores a frame by Active MAP (Roig and others, "Active MAP Inference in CRFs for Efficient Semantic Segmentation"),
 * over a CRF on its superpixels. As in the paper's Algorithm 2, one set of samples serves all of a frame's probes.
 *
 * <p>Departures: a probe is a window that covers many superpixels, and the expected labelling change is counted by
 * cell, because one label for a whole superpixel hides the thin objects in it.
 */
public final class ActiveMapScorer implements ProbeScorer {
    /**
     * A cell's own chance of being wrong is multiplied by this, plus the fraction of samples in which its superpixel
     * leaves the MAP, plus the fraction in which the superpixel differs from the cell. So doubt that the surroundings
     * share counts up to five times as much as a lone cell's flicker.
     */
    private static final float MIN_FACTOR = 0.5f;

    /** Over a window, that factor seldom averages more than this, or less than its inverse. */
    private static final float MAX_MEAN_FACTOR = 1.5f;

    private final ProbeGeometry geometry;
    private final UncertaintyScorer cells;
    private final RegionCrf crf;
    private final ActiveMap activeMap;
    private final Reward reward;
    private final int samples;
    private final float[] regionFactor;

    /** {@code values} and {@code repeats} are the paper's T and K. */
    public ActiveMapScorer(ProbeGeometry geometry, Reward reward, int values, int repeats, Tuning tuning) {
        this.geometry = geometry;
        this.reward = reward;
        cells = new UncertaintyScorer(geometry);
        crf = new RegionCrf(geometry.grid().size(), tuning.sigma());
        samples = values * repeats;
        activeMap = new ActiveMap(
                crf.graph(),
                RegionCrf.MAX_LABELS,
                new ActiveMapSettings(reward, values, repeats, tuning.smoothness(), 0, true));
        regionFactor = new float[crf.graph().size()];
    }

    @Override
    public Ranking score(Input frame) {
        if (frame.minShareForRegions() > 1 && reward != Reward.RANDOM) {
            return cells.score(frame);
        }
        // The superpixels are made only if they could change the decision, and only for a probe that is large enough.
        cells.measure(frame, ExpectedChange.Context.NONE);
        Optional<Probe> atBest = cells.rank(frame.price() / MAX_MEAN_FACTOR).best(frame.maxPixels(), List.of());
        if (atBest.isEmpty()) {
            return (maxPixels, probed) -> Optional.empty();
        }
        if (atBest.get().pixels() < frame.minShareForRegions() * frame.maxPixels() && reward != Reward.RANDOM) {
            return cells.rank(frame.price());
        }
        if (isWholeFrame(atBest)
                && isWholeFrame(cells.rank(frame.price() * MAX_MEAN_FACTOR).best(frame.maxPixels(), List.of()))) {
            return cells.rank(frame.price());
        }

        TemporalState temporal = frame.temporal();
        temporal.setSuperpixelCentres(crf.segment(frame.lab(), temporal.superpixelCentres()));
        crf.initialise(frame.posterior());
        frame.regionsDone().run();

        activeMap.start();
        Optional<float[]> scores = activeMap.scoreCandidates(crf.unaries(), crf.labels(), frame.random());
        if (scores.isEmpty()) {
            return cells.rank(frame.price());
        }
        if (reward == Reward.RANDOM) {
            Ranking sized = cells.rank(frame.price());
            return (maxPixels, probed) ->
                    sized.best(maxPixels, probed).map(probe -> geometry.random(probe.pixels(), frame.random()));
        }
        weighRegions(scores.get());
        cells.measure(frame, this::factor);
        return new RegionRanking(cells.rank(frame.price()), Optional.of(new ScoredRegions(scores.get())));
    }

    @Override
    public Optional<Regions> describe(Posterior posterior, TemporalState temporal) {
        crf.segment(temporal.previousFrame().lab(), temporal.superpixelCentres().clone());
        crf.initialise(posterior);
        activeMap.start();
        return activeMap
                .scoreCandidates(crf.unaries(), crf.labels(), new SplittableRandom(0))
                .map(ScoredRegions::new);
    }

    private boolean isWholeFrame(Optional<Probe> probe) {
        return probe.isPresent()
                && geometry.grid().isCoveredBy(probe.get())
                && probe.get().pixels() == geometry.maxPixels();
    }

    /** The paper's rewards have an arbitrary offset, so the lowest is subtracted. */
    private void weighRegions(float[] scores) {
        float lowest = Float.MAX_VALUE;
        for (float score : scores) {
            lowest = score == Float.NEGATIVE_INFINITY ? lowest : Math.min(lowest, score);
        }
        for (int region = 0; region < scores.length; region++) {
            float density = scores[region] > lowest
                    ? (scores[region] - lowest) / crf.graph().area(region)
                    : 0;
            regionFactor[region] = MIN_FACTOR + Math.min(1, density);
        }
    }

    private float factor(int x, int y, int label) {
        int region = crf.regionAt(x, y);
        int dissent = 0;
        for (int sample = 0; sample < samples; sample++) {
            dissent += crf.classOf(activeMap.sampledLabel(sample, region)) != label ? 1 : 0;
        }
        return regionFactor[region] + (float) dissent / samples;
    }

    private record RegionRanking(Ranking ranking, Optional<Regions> regions) implements Ranking {
        @Override
        public Optional<Probe> best(int maxPixels, List<Box> probed) {
            return ranking.best(maxPixels, probed);
        }
    }

    private final class ScoredRegions implements Regions {
        private final float[] scores;

        ScoredRegions(float[] scores) {
            this.scores = scores.clone();
        }

        @Override
        public int samples() {
            return samples;
        }

        @Override
        public GreyImage picture() {
            return crf.picture();
        }

        @Override
        public Optional<Box> mostInformativeCell(byte[] confidence) {
            return crf.doubtfulCell(scores, confidence);
        }
    }
}
