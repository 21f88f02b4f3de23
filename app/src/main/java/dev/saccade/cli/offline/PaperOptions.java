package dev.saccade.cli.offline;

import dev.saccade.bench.Chart;
import dev.saccade.bench.Dataset;
import dev.saccade.bench.RegionExperiment;
import dev.saccade.cli.options.Converters;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Network;
import dev.saccade.inference.active.ActiveMapSettings;
import dev.saccade.inference.active.Reward;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Active MAP's own settings, and the paper's experiments on still images. */
final class PaperOptions {
    enum Answerer {
        PERSON,
        NETWORK
    }

    @Option(
            names = "--reveal",
            paramLabel = "person|network",
            description =
                    "The paper's experiment: regions' unaries are revealed one at a time, from the true labels or from the model.")
    @Nullable
    Answerer reveal;

    @Option(names = "--regions", paramLabel = "N", description = "With --reveal: about how many superpixels.")
    int regions = 300;

    @Option(
            names = "--percent",
            paramLabel = "N",
            split = ",",
            defaultValue = "1,5,20,100",
            description = "With --reveal: shares of the regions to stop at.")
    List<Double> percents = new ArrayList<>();

    @Option(
            names = "--select",
            paramLabel = "NAME",
            split = ",",
            defaultValue = "elc,elc-literal,ere,random",
            description = "With --reveal: the rewards.")
    List<Reward> rewards = new ArrayList<>();

    @Option(
            names = "--seeds",
            paramLabel = "N",
            description = "Average each random method over this many seeds (default: 1; with --reveal, 3).")
    @Nullable
    Integer seeds;

    @Option(
            names = "--algorithm",
            paramLabel = "1|2",
            description = "With --reveal: 1 scores again after every probe, and 2 uses the area of influence.")
    int algorithm = 2;

    @Option(names = "--smoothness", paramLabel = "LAMBDA", description = "With --reveal: the weight of the edges.")
    float smoothness = 0.6f;

    @Option(names = "--sigma", paramLabel = "SIGMA", description = "With --reveal: the deviation of an unknown unary.")
    float sigma = 0.4f;

    @Option(
            names = "--reach",
            paramLabel = "DISTANCE",
            description =
                    "With --reveal: how far an answer informs the unknown unaries around it; 0 is the paper's flat prior.")
    float reach = 2;

    @Option(
            names = "--values",
            paramLabel = "T",
            description = "Values drawn for each unknown unary (default: 3; with --reveal, 5).")
    @Nullable
    Integer values;

    @Option(
            names = "--repeats",
            paramLabel = "K",
            description = "Samples that share each value (default: 1; with --reveal, 5).")
    @Nullable
    Integer repeats;

    boolean asksPerson() {
        return reveal == Answerer.PERSON;
    }

    int seeds() {
        return Converters.within("--seeds", Objects.requireNonNullElse(seeds, reveal == null ? 1 : 3), 1, 1000);
    }

    Settings settings() {
        return Settings.DEFAULT.withSampling(
                Objects.requireNonNullElse(values, Settings.DEFAULT.values()),
                Objects.requireNonNullElse(repeats, Settings.DEFAULT.repeats()));
    }

    List<RegionExperiment.Outcome> run(Dataset data, @Nullable Network network, PrintWriter table, Chart chart) {
        List<RegionExperiment.Trial> trials = new ArrayList<>();
        for (double percent : percents) {
            // With every region revealed, the order makes no difference.
            for (Reward reward :
                    Converters.within("--percent", percent, 0.001, 100) == 100 ? List.of(Reward.RANDOM) : rewards) {
                trials.add(new RegionExperiment.Trial(
                        new ActiveMapSettings(
                                reward,
                                Objects.requireNonNullElse(values, 5),
                                Objects.requireNonNullElse(repeats, 5),
                                smoothness,
                                reach,
                                Converters.within("--algorithm", algorithm, 1, 2) == 2),
                        percent));
            }
        }
        List<RegionExperiment.Outcome> outcomes = new RegionExperiment(
                        data,
                        network,
                        Converters.within("--regions", regions, 4, 5000),
                        Converters.within("--sigma", sigma, 1e-6, 1e6))
                .run(trials, seeds());
        table.printf(
                "%-12s %8s %7s %7s %7s %7s %9s%n",
                "select", "regions", "global", "class", "mIoU", "probes", "scorings");
        for (RegionExperiment.Outcome row : outcomes) {
            table.printf(
                    Locale.ROOT,
                    "%-12s %7.0f%% %7.1f %7.1f %7.1f %7.1f %9.1f%n",
                    row.select(),
                    row.percent(),
                    row.accuracy().global(),
                    row.accuracy().perClass(),
                    row.accuracy().miou(),
                    row.probes(),
                    row.scorings());
            chart.add(row.select(), row.percent(), row.accuracy().perClass());
        }
        return outcomes;
    }
}
