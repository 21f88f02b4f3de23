package dev.saccade.inference.active;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ActiveMapTest {
    private static final int WIDTH = 96;
    private static final int HEIGHT = 64;

    private final Slic slic = new Slic(WIDTH, HEIGHT, 96);
    private final int[] truth = new int[slic.graph().size()];
    private final List<Integer> asked = new ArrayList<>();

    /** Three stripes of unequal width, whose edges are off the superpixels' grid. */
    private static int stripe(int pixel) {
        return pixel % WIDTH < 59 ? 0 : pixel % WIDTH < 78 ? 1 : 2;
    }

    @BeforeEach
    void cutTheStripes() {
        byte[][] planes = new byte[3][WIDTH * HEIGHT];
        for (int at = 0; at < WIDTH * HEIGHT; at++) {
            planes[stripe(at)][at] = (byte) 200;
        }
        slic.segment(planes, slic.seed(planes), 5);
        for (int at = 0; at < WIDTH * HEIGHT; at++) {
            truth[slic.regionOf()[at]] = stripe(at);
        }
    }

    private ActiveMap.Effort run(Reward reward, boolean areaOfInfluence, int probes, int[] labels) {
        Unaries unaries = new Unaries(truth.length, 3);
        Arrays.fill(unaries.deviations(), 0.4f);
        RegionProbes oracle = new RegionProbes(
                region -> {
                    asked.add(region);
                    float[] costs = {50, 50, 50};
                    costs[truth[region]] = 0;
                    return costs;
                },
                probes);
        return new ActiveMap(slic.graph(), 3, new ActiveMapSettings(reward, 3, 3, 0.6f, 2, areaOfInfluence))
                .run(unaries, labels, oracle, new SplittableRandom(1));
    }

    @Test
    void regionsKeepToColourEdges() {
        assertThat(IntStream.range(0, WIDTH * HEIGHT)).allMatch(at -> truth[slic.regionOf()[at]] == stripe(at));
    }

    @Test
    void expectedChangeFindsThreeStripesInThreeProbes() {
        int[] labels = new int[truth.length];
        run(Reward.ELC, true, 3, labels);
        assertThat(labels).isEqualTo(truth);
    }

    @ParameterizedTest
    @EnumSource
    void everyRewardAsksAboutEachRegionOnceAndThenStops(Reward reward) {
        int[] labels = new int[truth.length];
        run(reward, true, 1000, labels);
        assertThat(asked).doesNotHaveDuplicates().hasSize(truth.length);
        assertThat(labels).isEqualTo(truth);
    }

    @Test
    void theAreaOfInfluenceSavesScorings() {
        assertThat(run(Reward.ELC_LITERAL, false, 12, new int[truth.length]))
                .isEqualTo(new ActiveMap.Effort(12, 12, 108));
        assertThat(run(Reward.ELC_LITERAL, true, 12, new int[truth.length]).scorings())
                .isLessThan(8);
    }

    @Test
    void eachValueOfAUnaryIsSharedByKSamples() {
        RegionGraph graph = new RegionGraph(20);
        Unaries unaries = new Unaries(20, 5);
        Arrays.fill(unaries.deviations(), 1);
        Samples samples =
                new Samples(new ActiveMapSettings(Reward.ERE, 4, 3, 1, 0, true), new AlphaExpansion(graph), 20, 5);
        samples.draw(unaries, new int[20], new SplittableRandom(3));
        for (int index = 0; index < 20; index++) {
            int region = index;
            Map<Integer, List<Integer>> labelsByValue = IntStream.range(0, 12)
                    .boxed()
                    .collect(Collectors.groupingBy(
                            sample -> samples.value(sample, region),
                            Collectors.mapping(sample -> samples.label(sample, region), Collectors.toList())));
            // With no edges, a region's label follows from its own value alone.
            assertThat(labelsByValue.values())
                    .hasSize(4)
                    .allMatch(labels -> labels.size() == 3 && Set.copyOf(labels).size() == 1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ELC_LITERAL", "ERE"})
    void thePapersRewardsPreferTheRegionThatDecidesOthers(Reward reward) {
        RegionGraph star = new RegionGraph(12);
        IntStream.range(1, 9).forEach(leaf -> star.join(0, leaf, 1));
        Unaries unaries = new Unaries(12, 2);
        Arrays.fill(unaries.deviations(), 0.01f);
        unaries.deviations()[0] = 5;
        unaries.means()[1][0] = 4;
        new ActiveMap(star, 2, new ActiveMapSettings(reward, 9, 9, 1, 0, true))
                .run(
                        unaries,
                        new int[12],
                        new RegionProbes(
                                region -> {
                                    asked.add(region);
                                    return new float[2];
                                },
                                1),
                        new SplittableRandom(4));
        assertThat(asked).containsExactly(0);
    }
}
