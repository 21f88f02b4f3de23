package dev.saccade.engine.internal.select;

import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;

/** Scores a frame by each cell's own uncertainty. {@link ActiveMapScorer} adds what the cell's surroundings say. */
public final class UncertaintyScorer implements ProbeScorer {
    private final Grid grid;
    private final ExpectedChange expected;
    private final ProbeSearch search;

    /** Prepares to choose among these probes. */
    public UncertaintyScorer(ProbeGeometry geometry) {
        grid = geometry.grid();
        expected = new ExpectedChange(grid.size());
        search = new ProbeSearch(geometry, expected.tiles());
    }

    @Override
    public Ranking score(Input frame) {
        measure(frame, ExpectedChange.Context.NONE);
        return rank(frame.price());
    }

    void measure(Input frame, ExpectedChange.Context context) {
        expected.measure(frame.posterior(), frame.changed(), context);
    }

    /** Ranks the probes of the frame that was measured last. */
    Ranking rank(float price) {
        return (maxPixels, probed) -> {
            probed.forEach(expected::discard);
            return search.find(expected, maxPixels, price).map(this::withExpectedChange);
        };
    }

    private Probe withExpectedChange(Probe probe) {
        return probe.expecting(expected.within(grid.toCells(probe.region()), grid.varianceOf(probe)));
    }
}
