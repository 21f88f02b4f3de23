package dev.saccade.engine.probe;

import dev.saccade.engine.belief.RegionCrf;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.Tuning;
import dev.saccade.inference.active.ActiveMap;
import dev.saccade.inference.active.ActiveMapSettings;
import dev.saccade.inference.active.Probes;
import dev.saccade.inference.active.Reward;
import dev.saccade.inference.active.Unaries;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;

/** Active MAP over the belief's superpixels, with the network's windows as its probes. A workspace for one grid. */
public final class ActiveAttention implements Attention {
    /** A region that every sample changed counts this many times more than one that none did. */
    private static final float DISSENT = 3;

    private final RegionCrf regions;
    private final ActiveMap activeMap;
    private final boolean atRandom;
    private int question;

    /** Prepares for a grid. {@code values} and {@code repeats} are the paper's T and K. */
    public ActiveAttention(Size grid, Reward reward, int values, int repeats, Tuning tuning) {
        regions = new RegionCrf(grid, tuning.sigma());
        activeMap = new ActiveMap(
                regions.graph(),
                RegionCrf.MOST_LABELS,
                new ActiveMapSettings(reward, values, repeats, tuning.smoothness(), 0, true));
        atRandom = reward == Reward.RANDOM;
    }

    @Override
    public Outcome attend(Gaze gaze, Memory memory, SplittableRandom random) {
        memory.setCentres(regions.cut(gaze.bench().lab(), memory.centres()));
        regions.start(gaze.bench().tracker().view(), gaze.belief(), memory.hints());
        question = -1;
        gaze.stopwatch().lap(Stage.REGIONS);
        ActiveMap.Effort effort = activeMap.run(regions.unaries(), regions.labels(), new Windows(gaze, random), random);
        // The last MAP comes after the network, where the plan counts it with fusion.
        gaze.stopwatch().lap(Stage.FUSE);
        return new Outcome(effort.samples(), regions, question);
    }

    private final class Windows implements Probes {
        private final Gaze gaze;
        private final SplittableRandom random;
        private double observed;

        Windows(Gaze gaze, SplittableRandom random) {
            this.gaze = gaze;
            this.random = random;
            observed = gaze.observed();
        }

        @Override
        public boolean canAfford() {
            return gaze.canAfford();
        }

        @Override
        public void submit(float[] scores, IntConsumer covered) {
            ProbeChooser chooser = gaze.bench().chooser();
            question = question < 0 && !atRandom ? regions.graph().peak(scores) : question;
            Box box = gaze.probe(pixels -> atRandom
                            ? chooser.random(pixels, random)
                            : chooser.best(pixels, interest(scores), gaze.belief()))
                    .box();
            // Finding the area of influence only matters if another probe follows.
            for (int y = box.top(); y < box.bottom() && gaze.canAfford(); y += 2) {
                for (int x = box.left(); x < box.right(); x += 2) {
                    covered.accept(regions.regionAt(x, y));
                }
            }
        }

        /**
         * A region's score is shared among its cells by their own doubt: one label for a region hides the thin things
         * in it. The paper's rewards carry an offset, which is taken off.
         */
        private ProbeChooser.Interest interest(float[] scores) {
            float least = Float.MAX_VALUE;
            for (float score : scores) {
                least = score == Float.NEGATIVE_INFINITY ? least : Math.min(least, score);
            }
            float[] density = new float[scores.length];
            for (int region = 0; region < scores.length; region++) {
                density[region] = scores[region] > least
                        ? (scores[region] - least) / regions.graph().area(region)
                        : 0;
            }
            ProbeChooser.Interest doubt = gaze.doubt();
            return (x, y) -> doubt.at(x, y) * (1 + DISSENT * density[regions.regionAt(x, y)]);
        }

        @Override
        public void poll(Unaries unaries) {

            // Only another probe needs fresh unaries: polish reads the MAP just where the network has not looked.
            if (gaze.observed() > observed && gaze.canAfford()) {
                observed = gaze.observed();
                regions.read(gaze.bench().tracker().view(), gaze.belief());
            }
        }
    }
}
