package dev.saccade.cli.offline;

import dev.saccade.bench.Chart;
import dev.saccade.cli.options.Converters;
import dev.saccade.engine.image.Size;
import dev.saccade.inference.dense.DenseCrf;
import dev.saccade.inference.dense.GaussianKernel;
import dev.saccade.inference.dense.Solution;
import dev.saccade.inference.dense.SolveOptions;
import dev.saccade.inference.dense.Solver;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BgrImage;
import dev.saccade.media.MaskPngEncoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code saccade refine}. */
@Command(
        name = "refine",
        description = "Minimises a dense CRF over an image and its unaries.",
        footer = {
            "%nExamples:",
            "  saccade refine photo.png unary.npy --out labels.png --spatial 3.5,2.2 --bilateral 31,8,1.7",
            "  saccade refine photo.png scores.npy --logits --out labels.png",
            "  saccade refine photo.png softmax.npy --probabilities --out labels.png --solver mf --plot energy.svg"
        })
public final class RefineCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "IMAGE", description = "JPEG or PNG.")
    Path image = Path.of("");

    @Parameters(
            index = "1",
            paramLabel = "UNARY.npy",
            description =
                    "Values for C labels: (H, W, C), (C, H, W), (C, H*W) or (H*W, C), with or without a leading 1.")
    Path unary = Path.of("");

    @Option(names = "--out", required = true, paramLabel = "LABELS.png", description = "For the labels, as a grey PNG.")
    Path out = Path.of("");

    @Option(
            names = "--solver",
            paramLabel = "NAME",
            defaultValue = "prox-lp-acc",
            description = "mf, qp, dc-neg, sg-lp, prox-lp or prox-lp-acc.")
    Solver solver = Solver.PROX_LP_ACC;

    @Option(names = "--converge", description = "Run mean field until it settles, and not for five iterations.")
    boolean converge;

    @Option(
            names = "--start",
            paramLabel = "unaries|mf|dc-neg",
            defaultValue = "unaries",
            description = "Where an LP solver starts.")
    SolveOptions.Start start = SolveOptions.Start.UNARIES;

    @Option(names = "--spatial", paramLabel = "STD,WEIGHT", description = "A kernel on position.")
    @Nullable
    String spatial;

    @Option(
            names = "--bilateral",
            paramLabel = "STD,COLOUR_STD,WEIGHT",
            description =
                    "A kernel on position and colour. With neither kernel given: 10,8,0.03, which suits a network's output (mean field: 3,3 and 80,13,10).")
    @Nullable
    String bilateral;

    @Mixin
    UnaryOptions unaryOptions = new UnaryOptions();

    @Option(names = "--levels", paramLabel = "H", description = "Of the ordered filter.")
    int levels = SolveOptions.of(solver).levels();

    @Option(
            names = "--time-limit",
            paramLabel = "TIME",
            defaultValue = "24h",
            description = "Stop with the best labelling so far.")
    Duration limit = Duration.ZERO;

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description = "Solve this many times, and give the median time of the later half: the time once warm.")
    int repeat = 1;

    @Option(names = "--plot", paramLabel = "FILE.svg", description = "Draw energy against time.")
    @Nullable
    Path plot;

    @Override
    public Integer call() throws IOException {
        if (plot != null && !plot.toString().toLowerCase(Locale.ROOT).endsWith(".svg")) {
            throw new IllegalArgumentException("--plot writes SVG, so its name must end in .svg");
        }
        if (Files.exists(out) && Files.exists(image) && Files.isSameFile(out, image)) {
            throw new IllegalArgumentException("--out is the image itself; give another name");
        }
        SolveOptions options = new SolveOptions(
                converge && solver == Solver.MF ? Solver.MF_CONVERGED : solver, start, limit, levels, plot != null);
        List<GaussianKernel> kernels = kernels();
        BgrImage picture = decode();
        Size size = new Size(picture.width(), picture.height());
        float[] costs = unaryOptions.readCosts(
                unary, size, note -> spec.commandLine().getErr().println("saccade: " + note));
        DenseCrf crf = new DenseCrf(size.width(), size.height(), picture.pixels(), costs, kernels);
        double[] times = new double[Converters.within("--repeat", repeat, 1, 10_000)];
        Solution solution = null;
        for (int i = 0; i < repeat; i++) {
            long started = System.nanoTime();
            solution = crf.solve(options, System::nanoTime);
            times[i] = (System.nanoTime() - started) / 1e6;
        }
        Arrays.sort(times, repeat / 2, repeat);
        Files.createDirectories(Objects.requireNonNull(out.toAbsolutePath().getParent()));
        Files.write(
                out,
                new MaskPngEncoder()
                        .encode(
                                size.width(),
                                size.height(),
                                Objects.requireNonNull(solution).labels()));
        spec.commandLine()
                .getOut()
                .printf(
                        Locale.ROOT,
                        "energy=%.0f solve_ms=%d stop=%s%n",
                        solution.energy(),
                        Math.round(times[repeat * 3 / 4]),
                        Converters.nameOf(solution.stop()));
        if (plot != null) {
            Chart chart = new Chart();
            solution.trace()
                    .forEach(moment -> chart.add(Converters.nameOf(solver), moment.milliseconds(), moment.energy()));
            Files.writeString(plot, chart.toSvg("Energy against time", "milliseconds", "energy on the lattice"));
        }
        return 0;
    }

    private BgrImage decode() throws IOException {
        if (!Files.isRegularFile(image)) {
            throw new IllegalArgumentException("there is no image at " + image);
        }
        try {
            return BgrImage.decode(Files.readAllBytes(image));
        } catch (BadImageException e) {
            throw new IllegalArgumentException(image + ": " + e.getMessage(), e);
        }
    }

    private List<GaussianKernel> kernels() {
        List<GaussianKernel> kernels = new ArrayList<>();
        if (spatial != null) {
            double[] values = numbers("--spatial", spatial, 2);
            kernels.add(GaussianKernel.spatial(values[0], values[1]));
        }
        if (bilateral != null) {
            double[] values = numbers("--bilateral", bilateral, 3);
            kernels.add(GaussianKernel.bilateral(values[0], values[1], values[2]));
        }
        // Mean field normalises its kernels and the other solvers do not, so no weights suit both.
        return !kernels.isEmpty()
                ? kernels
                : solver == Solver.MF || solver == Solver.MF_CONVERGED
                        ? List.of(GaussianKernel.spatial(3, 3), GaussianKernel.bilateral(80, 13, 10))
                        : List.of(GaussianKernel.bilateral(10, 8, 0.03));
    }

    private static double[] numbers(String option, String text, int count) {
        String[] parts = text.split(",", -1);
        if (parts.length != count
                || !Arrays.stream(parts)
                        .allMatch(part -> part.strip().matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?"))) {
            throw new IllegalArgumentException(
                    option + " takes " + count + " numbers with commas between them, not '" + text + "'");
        }
        return Arrays.stream(parts).mapToDouble(Double::parseDouble).toArray();
    }
}
