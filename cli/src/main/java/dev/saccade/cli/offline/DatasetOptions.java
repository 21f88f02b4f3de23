package dev.saccade.cli.offline;

import dev.saccade.bench.Dataset;
import dev.saccade.cli.options.Converters;
import dev.saccade.ingest.source.ImageFiles;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.Sources;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which frames and labels to evaluate on. */
final class DatasetOptions {
    @Parameters(
            paramLabel = "DATASET",
            description =
                    "A folder with images/ and labels/; a folder of images, whose labels are in FOLDERannot or --labels; or a video. With no labels, the whole-frame model's masks stand for them.")
    Path path = Path.of("");

    @Option(
            names = "--labels",
            paramLabel = "DIR",
            description = "Grey or palette PNGs of class ids, named as the images are.")
    @Nullable
    Path labels;

    @Option(
            names = "--void",
            paramLabel = "ID",
            split = ",",
            description = "Labels that count for nothing (default: 255, and the id after the model's last class).")
    Set<Integer> voidIds = new HashSet<>();

    @Option(names = "--stills", description = "The images are unrelated, and not a sequence.")
    boolean stills;

    @Option(names = "--every", paramLabel = "N", description = "Take every Nth frame, which makes the motion faster.")
    int every = 1;

    @Option(names = "--fps", paramLabel = "RATE", description = "The frame rate of a folder of images.")
    double fps = 15;

    @Option(names = "--frames", paramLabel = "N", description = "Take at most this many. A video's are held in memory.")
    int frames = 5000;

    Dataset open(int classes) {
        Converters.within("--every", every, 1, 1e6);
        Converters.within("--fps", fps, 0.001, 1000);
        Converters.within("--frames", frames, 1, 1e7);
        return new Dataset(
                Files.isDirectory(path) ? folder() : video(),
                voidIds.isEmpty() ? Set.copyOf(List.of(255, classes)) : Set.copyOf(voidIds));
    }

    private List<Dataset.Sample> folder() {
        Path whole = path.toAbsolutePath().normalize();
        boolean nested = Files.isDirectory(path.resolve("images"));
        Path usual = nested
                ? path.resolve("labels")
                : whole.endsWith("images") ? whole.resolveSibling("labels") : Path.of(whole + "annot");
        List<Path> images = ImageFiles.list(nested ? path.resolve("images") : path);
        List<Dataset.Sample> samples = Dataset.pair(
                IntStream.range(0, images.size())
                        .filter(i -> i % every == 0)
                        .limit(frames)
                        .mapToObj(images::get)
                        .toList(),
                labels != null ? labels : Files.isDirectory(usual) ? usual : null);
        return IntStream.range(0, samples.size())
                .mapToObj(i -> samples.get(i).capturedAt(Math.round(1e9 * i * every / fps)))
                .toList();
    }

    private List<Dataset.Sample> video() {
        if (labels != null) {
            throw new IllegalArgumentException("--labels needs a folder of images, and " + path + " is not one");
        }
        List<Dataset.Sample> samples = new ArrayList<>();
        try (Source source = Sources.DEFAULT.open(List.of(path.toString())).get(0)) {
            int index = 0;
            for (SourceFrame frame = source.next(); frame != null && samples.size() < frames; frame = source.next()) {
                if (index++ % every == 0) {
                    Dataset.Sample sample = new Dataset.Sample("frame " + (index - 1), frame::image, null);
                    Long captureNs = frame.captureNs();
                    samples.add(captureNs == null ? sample : sample.capturedAt(captureNs));
                }
            }
        }
        return samples;
    }
}
