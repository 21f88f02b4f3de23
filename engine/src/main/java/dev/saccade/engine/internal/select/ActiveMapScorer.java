package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.Tuning;
import dev.saccade.inference.active.ActiveMap;
import dev.saccade.inference.active.ActiveMapSettings;
import dev.saccade.inference.active.Reward;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;

/**
 * Scores a frame by Active MAP (Roig and others, "Active MAP Inference in CRFs for Efficient Semantic Segmentation"),
 * over a CRF on its superpixels. {@link #score} is the body of the paper's Algorithm 2.
 *
 * <p>Departures: a probe is a window that covers many superpixels, and a superpixel's score is divided among its cells
 * by their own uncertainty, because one label for a whole superpixel hides the thin objects in it.
 */
public final class ActiveMapScorer implements ProbeScorer {
    /** A cell's value is multiplied by 1 + this * the fraction of samples in which its superpixel changed label. */
    private static final float LABEL_CHANGE_WEIGHT = 3;

    private final WindowSearch windows;
    private final RegionCrf crf;
    private final ActiveMap activeMap;
    private final boolean atRandom;
    private OptionalInt bestRegion = OptionalInt.empty();

    /** {@code values} and {@code repeats} are the paper's T and K. */
    public ActiveMapScorer(WindowSearch windows, Reward reward, int values, int repeats, Tuning tuning) {
        this.windows = windows;
        crf = new RegionCrf(windows.grid(), tuning.sigma());
        activeMap = new ActiveMap(
                crf.graph(),
                RegionCrf.MAX_LABELS,
                new ActiveMapSettings(reward, values, repeats, tuning.smoothness(), 0, true));
        atRandom = reward == Reward.RANDOM;
    }

    @Override
    public void start(Posterior posterior, byte[][] lab, TemporalState temporal) {
        temporal.setSuperpixelCentres(crf.segment(lab, temporal.superpixelCentres()));
        crf.initialise(posterior, temporal.hints().active());
        activeMap.start();
        bestRegion = OptionalInt.empty();
    }

    @Override
    public Optional<Ranking> score(Posterior posterior, List<Box> probed, SplittableRandom random) {
        // Unaries are updated only before another probe. The final MAP may use stale ones, because polish reads it
        // only in cells of high variance, which the last probe did not cover.
        if (!probed.isEmpty()) {
            discardAreaOfInfluence(probed.get(probed.size() - 1));
            crf.updateUnaries(posterior);
        }
        Optional<float[]> scores = activeMap.scoreCandidates(crf.unaries(), crf.labels(), random);
        if (scores.isEmpty()) {
            return Optional.empty();
        }
        if (atRandom) {
            return Optional.of(maxPixels -> windows.random(maxPixels, random));
        }
        if (probed.isEmpty()) {
            bestRegion = OptionalInt.of(crf.graph().peak(scores.get()));
        }
        return Optional.of(maxPixels -> windows.best(maxPixels, cellValues(scores.get(), posterior), posterior));
    }

    /** Superpixels are computed on every second cell, so only those cells are visited. */
    private void discardAreaOfInfluence(Box box) {
        for (int y = box.top(); y < box.bottom(); y += 2) {
            for (int x = box.left(); x < box.right(); x += 2) {
                activeMap.discardAround(crf.regionAt(x, y));
            }
        }
    }

    /** The paper's rewards have an arbitrary offset, so the lowest is subtracted. */
    private CellValue cellValues(float[] scores, Posterior posterior) {
        float lowest = Float.MAX_VALUE;
        for (float score : scores) {
            lowest = score == Float.NEGATIVE_INFINITY ? lowest : Math.min(lowest, score);
        }
        float[] density = new float[scores.length];
        for (int region = 0; region < scores.length; region++) {
            density[region] = scores[region] > lowest
                    ? (scores[region] - lowest) / crf.graph().area(region)
                    : 0;
        }
        CellValue uncertainty = CellValue.uncertainty(posterior);
        return (x, y) -> uncertainty.at(x, y) * (1 + LABEL_CHANGE_WEIGHT * density[crf.regionAt(x, y)]);
    }

    @Override
    public void solveFinalMap() {
        activeMap.solveMap(crf.unaries(), crf.labels());
    }

    @Override
    public Result finish() {
        return new Result(activeMap.samplesDrawn(), Optional.of(new SolvedRegions()));
    }

    private final class SolvedRegions implements Regions {
        @Override
        public int classAt(int x, int y) {
            return crf.classAt(x, y);
        }

        @Override
        public GreyImage picture() {
            return crf.picture();
        }

        @Override
        public Optional<Box> mostInformativeCell() {
            return bestRegion.isPresent() ? crf.cellIn(bestRegion.getAsInt()) : Optional.empty();
        }
    }
}
