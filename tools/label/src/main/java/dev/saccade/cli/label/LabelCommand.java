package dev.saccade.cli.label;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.options.ModelOptions;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.media.ImageContent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code saccade label}. */
@Command(
        name = "label",
        description = {
            "Makes a mask for each photograph in a folder and its sub-folders, and exports them for COCO and CVAT.",
            "It uses all cores and no broker. Run it again to go on where it stopped, or to follow changes."
        },
        footer = {
            "%nExamples:",
            "  saccade label photos --out masks",
            "  saccade label photos --out masks --model rooms.json"
        })
public final class LabelCommand implements Callable<Integer> {
    /** A segmenter's workspaces take up to 96 MB of heap, and the rest is for files and masks. */
    private static final long HEAP_BYTES_PER_WORKER = 192L << 20;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FOLDER", description = "Of " + ImageContent.FORMATS + " files.")
    Path folder = Path.of("");

    @Option(
            names = "--out",
            required = true,
            paramLabel = "DIR",
            description = "For the masks: FOLDER/sub/a.jpg gets DIR/sub/a.png.")
    Path out = Path.of("");

    @Mixin
    ModelOptions model = new ModelOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Report report =
                new Report(spec.commandLine().getOut(), spec.commandLine().getErr());
        PhotographTree tree = PhotographTree.search(folder, out, report);
        try (OnnxNetwork network = model.load();
                PhotographSegmenter segmenter =
                        new PhotographSegmenter(network, Runtime.getRuntime().maxMemory());
                Workers workers = new Workers(workerCount(), spec.commandLine().getErr())) {
            report.note("Labelling " + Report.count(tree.photographs().size(), "photograph") + " with "
                    + network.description() + ". It knows " + network.purpose());
            String modelDigest = ModelDigest.of(network, model.file());
            new LabelJob(tree, segmenter, modelDigest, workers, report).run(out);
        }
        return report.hasFailures() ? ExitCode.FAILED : 0;
    }

    private int workerCount() {
        Runtime runtime = Runtime.getRuntime();
        long byCores = runtime.availableProcessors() / model.threads;
        return (int) Math.max(1, Math.min(byCores, runtime.maxMemory() / HEAP_BYTES_PER_WORKER));
    }
}
