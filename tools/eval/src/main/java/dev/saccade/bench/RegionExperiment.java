package dev.saccade.bench;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.codec.FrameDecoder;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.network.ScoreReader;
import dev.saccade.engine.model.Deadline;
import dev.saccade.engine.model.InferenceRequest;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.inference.active.ActiveMap;
import dev.saccade.inference.active.ActiveMapSettings;
import dev.saccade.inference.active.RegionGraph;
import dev.saccade.inference.active.RegionProbes;
import dev.saccade.inference.active.Slic;
import dev.saccade.inference.active.Unaries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Active MAP paper's experiment: a still image's region unaries are revealed one at a time. */
public final class RegionExperiment {
    /** SLIC's usual number of rounds from a fresh grid. */
    private static final int ROUNDS = 10;
    /** The cost of every label but the one that a person gave: more than any region's edges. */
    private static final float WRONG = 100;

    private final Dataset data;
    private final @Nullable Network network;
    private final int regions;
    private final float sigma;

    /**
     * The result of one reward at one percentage of the regions, averaged over the seeds.
     *
     * @param probes the mean for an image, which is also how often Algorithm 1 scores the regions
     * @param scorings the mean for an image
     */
    public record Outcome(String select, double percent, Accuracy accuracy, double probes, double scorings) {}

    /** One way of selecting, stopped at this percentage of the regions. */
    public record Trial(ActiveMapSettings settings, double percent) {}

    /** With no network, the true labels answer, as a person would. {@code sigma} is an unknown unary's deviation. */
    public RegionExperiment(Dataset data, @Nullable Network network, int regions, float sigma) {
        if (!data.isLabelled()) {
            throw new IllegalArgumentException("the region experiment needs labels");
        }
        this.data = new Dataset(
                data.samples().stream()
                        .filter(sample -> sample.labels() != null)
                        .toList(),
                data.voidIds());
        this.network = network;
        this.regions = regions;
        this.sigma = sigma;
    }

    /** Runs every trial on every image, with seeds from 1. */
    public List<Outcome> run(List<Trial> trials, int seeds) {
        Confusion[] confusions =
                Stream.generate(Confusion::new).limit(trials.size()).toArray(Confusion[]::new);
        double[] probes = new double[trials.size()];
        double[] scorings = new double[trials.size()];
        double runs = (double) seeds * data.samples().size();
        try (WorkingFrame frame = new WorkingFrame()) {
            int classes = network == null
                    ? classesInLabels(frame)
                    : network.info().classes().size();
            for (Dataset.Sample sample : data.samples()) {
                FrameDecoder.decode(sample.image().get(), size -> size, frame);
                Size size = frame.source();
                byte[] truth = data.truth(sample, size, classes);
                byte[][] lab = new byte[3][size.area()];
                frame.toLab(size, lab);
                Slic slic = new Slic(size.width(), size.height(), regions);
                slic.segment(lab, slic.seed(lab), ROUNDS);
                float[][] answers =
                        network == null ? personAnswers(slic, truth, classes) : networkAnswers(slic, frame, network);
                for (int i = 0; i < trials.size(); i++) {
                    for (int seed = 1; seed <= seeds; seed++) {
                        int[] labels = new int[answers.length];
                        ActiveMap.Effort effort = reveal(slic.graph(), answers, trials.get(i), labels, seed);
                        byte[] mask = new byte[size.area()];
                        for (int at = 0; at < mask.length; at++) {
                            mask[at] = (byte) labels[slic.regionOf()[at]];
                        }
                        confusions[i].add(truth, mask);
                        probes[i] += effort.probes() / runs;
                        scorings[i] += effort.scorings() / runs;
                    }
                }
            }
        }
        return IntStream.range(0, trials.size())
                .mapToObj(i -> new Outcome(
                        trials.get(i).percent() == 100
                                ? "all"
                                : trials.get(i)
                                        .settings()
                                        .reward()
                                        .name()
                                        .toLowerCase(Locale.ROOT)
                                        .replace('_', '-'),
                        trials.get(i).percent(),
                        confusions[i].accuracy(),
                        probes[i],
                        scorings[i]))
                .toList();
    }

    private int classesInLabels(WorkingFrame frame) {
        int highest = 1;
        for (Dataset.Sample sample : data.samples()) {
            FrameDecoder.decode(sample.image().get(), size -> size, frame);
            for (byte id : data.truth(sample, frame.source(), Dataset.VOID)) {
                highest = (id & 255) == Dataset.VOID ? highest : Math.max(highest, id & 255);
            }
        }
        return highest + 1;
    }

    private ActiveMap.Effort reveal(RegionGraph graph, float[][] answers, Trial trial, int[] labels, int seed) {
        int classes = answers[0].length;
        Unaries unaries = new Unaries(graph.size(), classes);
        Arrays.fill(unaries.deviations(), sigma);
        int count = (int) Math.max(1, Math.round(trial.percent() / 100 * graph.size()));
        return new ActiveMap(graph, classes, trial.settings())
                .run(unaries, labels, new RegionProbes(region -> answers[region], count), new SplittableRandom(seed));
    }

    /**
     * Unaries that select each region's commonest true label. A region that is all void tells nothing, but still uses
     * up a probe.
     */
    private static float[][] personAnswers(Slic slic, byte[] truth, int classes) {
        int[][] votes = new int[slic.graph().size()][classes];
        for (int at = 0; at < truth.length; at++) {
            if ((truth[at] & 255) != Dataset.VOID) {
                votes[slic.regionOf()[at]][truth[at] & 255]++;
            }
        }
        float[][] answers = new float[votes.length][classes];
        for (int region = 0; region < votes.length; region++) {
            int highest = Arrays.stream(votes[region]).max().orElseThrow();
            for (int label = 0; label < classes; label++) {
                answers[region][label] = votes[region][label] == highest ? 0 : WRONG;
            }
        }
        return answers;
    }

    /** Minus the logarithm of the network's mean probability over each region. */
    private static float[][] networkAnswers(Slic slic, WorkingFrame frame, Network network) {
        Size size = frame.source();
        Size input = network.info().wholeInput(network.info().workingSize(size));
        long[] cells = new long[size.area()];
        Scores scores = network.runner()
                .run(new InferenceRequest(frame, Box.of(size), input, /* mirrored= */ false, Deadline.NONE))
                .orElseThrow();
        new ScoreReader(network.info().temperature()).read(scores, size, /* mirrored= */ false, cells);
        float[][] answers =
                new float[slic.graph().size()][network.info().classes().size()];
        int[] totals = new int[answers.length];
        for (int at = 0; at < cells.length; at++) {
            totals[slic.regionOf()[at]] += PackedCell.CERTAIN;
            for (int rank = 0; rank < PackedCell.RANKS; rank++) {
                answers[slic.regionOf()[at]][PackedCell.label(cells[at], rank)] +=
                        PackedCell.probability(cells[at], rank);
            }
        }
        for (int region = 0; region < answers.length; region++) {
            for (int label = 0; label < answers[region].length; label++) {
                answers[region][label] = (float) -Math.log(1e-3 + answers[region][label] / Math.max(1, totals[region]));
            }
        }
        return answers;
    }
}
