package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Box;
import dev.saccade.inference.active.BinaryCut;

/**
 * Finds an object's outline near where it is expected, by a graph cut on a window of the grid, as GrabCut does (Rother,
 * Kolmogorov and Blake, 2004). Departures: the colour models are histograms, and a cell's log-odds also count the
 * model's class for it, and whether it moves with the object or with the surroundings.
 */
final class OutlineFitter {
    private static final int MIN_MARGIN = 5;

    /** Added to both frequencies of a ratio, so that a rare colour or class is weak evidence. */
    private static final float COLOUR_FLOOR = 0.001f;

    private static final float LABEL_FLOOR = 0.08f;

    /** In levels: the contrast at which an outline costs half as much. */
    private static final float EDGE_CONTRAST = 20;

    /** Even along the sharpest edge an outline has a cost, so that it does not fray. */
    private static final float MIN_EDGE_COST = 0.15f;

    /** In levels: an error that noise alone could cause. */
    private static final float MOTION_NOISE = 7.5f;

    /** In cells: two motions that differ by less cannot be told apart. */
    static final float MIN_MOTION = 0.3f;

    /** A flow is the object's if it differs by less than {@link #MIN_MOTION} and this fraction of the object's speed. */
    private static final float FLOW_TOLERANCE = 0.7f;

    /** A cell that moves along with the object is not part of it if its class is this much commoner around it. */
    private static final float SURFACE_FREQUENCY = 0.3f;

    private static final float MAX_COMPANION_WEIGHT = 0.35f;

    /** In cells: a pole may cut an object in two, but a part that is farther off is another object. */
    private static final int MAX_GAP = 4;

    private final FramePair pair;
    private final FitWeights weights;
    private final Region expected;
    private final Shift shift;
    private final int margin;
    private final Box window;

    /** For each cell of the window, its distance from the expected region. */
    private final int[] distances;

    private final Region around;
    private final Shift surroundingShift;

    /** A cell's log-odds from all that was known before its colour, class and motion were looked at. */
    @FunctionalInterface
    interface Prior {
        float logOdds(int x, int y);
    }

    /** Prepares for an object that is expected in a region that is not empty, and has moved by a shift. */
    OutlineFitter(FramePair pair, FitWeights weights, Region expected, Shift shift) {
        this.pair = pair;
        this.weights = weights;
        this.expected = expected;
        this.shift = shift;
        margin = MIN_MARGIN + (int) (weights.margin() * expected.side());
        window = Region.widen(expected.bounds(), margin, pair.grid());
        distances = Shapes.distances(window, expected::contains);
        around = Region.of(window, (x, y) -> distance(x, y) > 1 && distance(x, y) <= 2 * margin);
        surroundingShift = Shift.of(pair, around.where((x, y) -> distance(x, y) >= margin), Shift.NONE);
    }

    private int distance(int x, int y) {
        return distances[Region.index(window, x, y)];
    }

    Shift surroundingShift() {
        return surroundingShift;
    }

    /** The cells that were looked at. */
    int work() {
        return window.size().area();
    }

    /** Returns the object's cells, which may be none. */
    Region fit(Appearance known, Prior prior) {
        LabelledFrame frame = pair.frame();
        Region companions = companions(known);
        float weight = Math.min(MAX_COMPANION_WEIGHT, weights.companions() * companions.area() / expected.area());
        Appearance object = known.towards(Appearance.of(frame, companions), weight, weight * weights.companionLabels());
        Appearance surroundings = Appearance.of(frame, around.where((x, y) -> !companions.contains(x, y)));
        float[] colours = logRatios(object.colours(), surroundings.colours(), COLOUR_FLOOR, weights.colour());
        float[] labels = logRatios(object.labels(), surroundings.labels(), LABEL_FLOOR, weights.label());
        float[] motion = motionLogOdds();

        BinaryCut cut = new BinaryCut(window.size().area());
        for (int y = window.top(), node = 0; y < window.bottom(); y++) {
            for (int x = window.left(); x < window.right(); x++, node++) {
                int at = y * pair.grid().width() + x;
                float looks = colours[Appearance.bin(frame, at)] + labels[frame.label(at)];
                cut.addLogOdds(node, prior.logOdds(x, y) + weights.bias() + looks + motion[node] - costOfGrowing(x, y));
                if (x + 1 < window.right()) {
                    cut.addEdge(node, node + 1, costOfParting(at, at + 1));
                }
                if (y + 1 < window.bottom()) {
                    cut.addEdge(
                            node,
                            node + window.width(),
                            costOfParting(at, at + pair.grid().width()));
                }
            }
        }
        cut.solve();
        return Shapes.mainPart(
                Region.flood(window, expected, (x, y) -> cut.isForeground(Region.index(window, x, y))), MAX_GAP);
    }

    /**
     * The nearby cells that move along with the object, and so may be parts of it in other colours. Its shadow does too,
     * but has the class of the ground.
     */
    private Region companions(Appearance object) {
        float[] labelsAround = Appearance.of(pair.frame(), around).labels();
        return around.where((x, y) -> {
            int label = pair.frame().label(x, y);
            return labelsAround[label] < SURFACE_FREQUENCY + object.labels()[label]
                    && pair.deviation(x, y, surroundingShift) > 2 * MIN_MOTION + pair.deviation(x, y, shift)
                    && pair.error(x, y, surroundingShift) > weights.companionError() + pair.errorAlongFlow(x, y);
        });
    }

    private static float[] logRatios(float[] object, float[] surroundings, float floor, float weight) {
        float[] ratios = new float[object.length];
        for (int bin = 0; bin < ratios.length; bin++) {
            if (object[bin] != surroundings[bin]) {
                ratios[bin] = weight * (float) StrictMath.log((object[bin] + floor) / (surroundings[bin] + floor));
            }
        }
        return ratios;
    }

    /**
     * Compares how well the object's shift and the surroundings' explain each cell and its eight neighbours. Unlike the
     * flow, this says nothing of a plain surface, which any shift explains.
     */
    private float[] motionLogOdds() {
        float[] logOdds = new float[window.size().area()];
        if (shift.distanceTo(surroundingShift) < MIN_MOTION) {
            return logOdds;
        }
        int width = window.width();
        for (int y = 0; y < window.height(); y++) {
            for (int x = 0; x < width; x++) {
                float ours = pair.error(window.left() + x, window.top() + y, shift);
                float theirs = pair.error(window.left() + x, window.top() + y, surroundingShift);
                float vote = weights.motion() / 9 * (theirs - ours) / (theirs + ours + MOTION_NOISE);
                for (int row = Math.max(0, y - 1); row <= Math.min(window.height() - 1, y + 1); row++) {
                    for (int column = Math.max(0, x - 1); column <= Math.min(width - 1, x + 1); column++) {
                        logOdds[row * width + column] += vote;
                    }
                }
            }
        }
        return logOdds;
    }

    private float costOfGrowing(int x, int y) {
        if (distance(x, y) == 0) {
            return 0;
        }
        float excess = pair.deviation(x, y, shift) / (MIN_MOTION + FLOW_TOLERANCE * shift.length()) - 1;
        return weights.distance() * distance(x, y) / margin + weights.foreignFlow() * Math.max(0, Math.min(2, excess));
    }

    private float costOfParting(int at, int other) {
        LabelledFrame frame = pair.frame();
        float contrast = frame.distance(at, frame.lab(), other) / EDGE_CONTRAST;
        return (MIN_EDGE_COST + weights.smoothness() / (1 + contrast * contrast))
                * (frame.label(at) == frame.label(other) ? 1 : weights.classEdge());
    }
}
