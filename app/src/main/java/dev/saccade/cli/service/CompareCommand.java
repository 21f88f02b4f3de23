package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.Progress;
import dev.saccade.cli.options.Converters;
import dev.saccade.compare.ClassNames;
import dev.saccade.compare.Comparison;
import dev.saccade.compare.ComparisonOutput;
import dev.saccade.compare.FolderMasks;
import dev.saccade.compare.Pairing;
import dev.saccade.compare.StoredMask;
import dev.saccade.compare.TopicMasks;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Topics;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code saccade compare}. */
@Command(
        name = "compare",
        description =
                "Compares two runs of the same frames: agreement, IoU by class name, and a page of the frames that differ most.",
        footer = {
            "%nExamples:",
            "  saccade compare saccade-out/drive saccade-out/drive-2",
            "  saccade compare saccade trial --bootstrap kafka:9092"
        })
public final class CompareCommand implements Callable<Integer> {
    private static final String RUN = "An output folder, one camera's folder, or else a prefix of topics.";

    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "A", description = RUN)
    String first = "";

    @Parameters(index = "1", paramLabel = "B", description = RUN)
    String second = "";

    @Option(names = "--camera", paramLabel = "ID", description = "Only this camera; may be repeated.")
    List<String> cameras = new ArrayList<>();

    @Option(
            names = "--same",
            paramLabel = "NAME=OTHER",
            description = "Count the class NAME as OTHER, where two models name it differently; may be repeated.")
    Map<String, String> synonyms = new LinkedHashMap<>();

    @Option(names = "--worst", paramLabel = "N", description = "How many of the frames that differ most to show.")
    int worst = 10;

    @Option(names = "--out", paramLabel = "DIR", description = "For compare.html and compare.json.")
    Path out = Path.of("saccade-compare");

    @Mixin
    ClusterOptions cluster;

    @Override
    public Integer call() throws IOException {
        ClassNames names = new ClassNames(synonyms);
        Comparison comparison = new Comparison(Converters.within("--worst", worst, 0, 200), names);
        try (TopicMasks firstTopics = openIfPrefix(first);
                TopicMasks secondTopics = openIfPrefix(second);
                Progress progress = new Progress(spec.commandLine().getErr())) {
            List<StoredMask> firstMasks = masksOf(first, firstTopics);
            List<StoredMask> secondMasks = masksOf(second, secondTopics);
            names.requireKnown(Stream.concat(firstMasks.stream(), secondMasks.stream()));
            Pairing pairing = Pairing.of(firstMasks, secondMasks);
            if (pairing.pairs().isEmpty()) {
                throw new IllegalArgumentException(
                        "the two share no frame, by camera, record, number and capture time: "
                                + describe(first, firstMasks) + ", and " + describe(second, secondMasks));
            }
            AtomicInteger done = new AtomicInteger();
            for (Pairing.Pair pair : pairing.pairs()) {
                comparison.add(pair);
                done.incrementAndGet();
                progress.show(() -> done + "/" + pairing.pairs().size() + " frames");
            }
            ComparisonOutput.write(
                    comparison, pairing, first, second, out, spec.commandLine().getOut());
        }
        return 0;
    }

    private @Nullable TopicMasks openIfPrefix(String name) {
        if (new File(name).isDirectory()) {
            return null;
        }
        Connection connection = cluster.named()
                .filter(named -> !name.contains("/"))
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no folder at " + name + "; for a prefix of topics, give --bootstrap"));
        try (Admin admin = connection.admin()) {
            return new TopicMasks(connection, admin, new Topics(name));
        }
    }

    private List<StoredMask> masksOf(String name, @Nullable TopicMasks topics) throws IOException {
        return (topics == null ? FolderMasks.list(Path.of(name)) : topics.list())
                .stream()
                        .filter(mask -> cameras.isEmpty() || cameras.contains(mask.camera()))
                        .toList();
    }

    private static String describe(String name, List<StoredMask> masks) {
        return name + " has " + masks.size() + " masks of the cameras "
                + masks.stream().map(StoredMask::camera).distinct().limit(10).toList();
    }
}
