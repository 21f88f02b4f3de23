package dev.saccade.cli.offline;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.saccade.bench.Accuracy;
import dev.saccade.bench.Chart;
import dev.saccade.bench.Dataset;
import dev.saccade.bench.Evaluation;
import dev.saccade.bench.Method;
import dev.saccade.bench.Row;
import dev.saccade.bench.Tuner;
import dev.saccade.cli.options.ModelOptions;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.model.Tuning;
import dev.saccade.engine.probe.Budget;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code saccade eval}. */
@Command(
        name = "eval",
        description =
                "Measures accuracy against budget, beside simpler methods; or repeats the Active MAP paper's experiments.",
        footer = {
            "%nExamples:",
            "  saccade eval camvid/val --budget W/2,W/3,20%%",
            "  saccade eval drive.mp4 --budget 20%% --method saccade",
            "  saccade eval my-street --budget 20%% --tune tuned.json",
            "  saccade eval msrc --reveal person"
        })
public final class EvalCommand implements Callable<Integer> {
    private static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .enable(SerializationFeature.INDENT_OUTPUT)
            .build();

    @Spec
    CommandSpec spec;

    @Mixin
    DatasetOptions data;

    @Mixin
    ModelOptions model;

    @Option(
            names = "--budget",
            paramLabel = "BUDGET",
            split = ",",
            defaultValue = "W/2,W/3,20%",
            description = "As for `run`, or a fraction of W, the plain model's median time.")
    List<String> budgets = new ArrayList<>();

    @Option(
            names = "--method",
            paramLabel = "NAME",
            split = ",",
            defaultValue =
                    "saccade,no-reuse,no-polish,random,uncertainty,scaled,scaled-fused,key-held,key-warped,key-background",
            description = "Also: select-random, elc-literal and ere.")
    List<Method> methods = new ArrayList<>();

    @Option(names = "--compare", paramLabel = "CARD", description = "Another model, to run on the whole frame.")
    List<Path> others = new ArrayList<>();

    @Option(
            names = "--tune",
            paramLabel = "CARD",
            description =
                    "Search the weights at the first budget, and write the model's card with the best to this new file.")
    @Nullable
    Path tuned;

    @Option(
            names = "--calibrate",
            description =
                    "Give the confidence's calibration error at each budget, and the card's \"calibration\" that would fit.")
    boolean calibrate;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "For eval.json and eval.svg; eval-2.json and so on if they are there.")
    Path out = Path.of("saccade-eval");

    @Mixin
    PaperOptions paper;

    @Override
    public Integer call() throws IOException {
        PrintWriter table = spec.commandLine().getOut();
        boolean timed = budgets.stream().map(text -> Evaluation.budget(text, 1)).toList().stream()
                .anyMatch(Budget.Time.class::isInstance);
        if (tuned != null && Files.exists(tuned)) {
            throw new IllegalArgumentException(tuned + " exists; give --tune a new file");
        }
        Files.createDirectories(out);
        try (Network network = paper.asksPerson() ? null : model.load()) {
            Dataset dataset =
                    data.open(network == null ? 255 : network.info().classes().size());
            if (network == null || paper.reveal != null) {
                Chart chart = new Chart();
                save(
                        Map.of("dataset", data.path.toString(), "rows", paper.run(dataset, network, table, chart)),
                        chart.toSvg("Accuracy against regions revealed", "% of regions", "per-class accuracy"));
                return 0;
            }
            if (dataset.samples().get(0).labels() == null) {
                table.println("No labels were found, so accuracy is agreement with the whole-frame model.");
            }
            Evaluation evaluation = new Evaluation(dataset, data.stills, network, timed);
            if (calibrate) {
                for (String budget : budgets) {
                    Evaluation.Calibrated result = evaluation.calibrate(paper.settings(), budget);
                    table.printf(
                            Locale.ROOT,
                            "%s: calibration error %.2f%%; \"calibration\": {\"slope\": %.3f, \"offset\": %.3f}%n",
                            budget,
                            result.error(),
                            result.fitted().slope(),
                            result.fitted().offset());
                }
                return 0;
            }
            table.printf(
                    "%-15s %6s %6s %6s %6s %7s %7s %7s %7s %7s %8s %8s %6s%n",
                    "method",
                    "budget",
                    "mIoU",
                    "global",
                    "class",
                    "flicker",
                    "mean ms",
                    "p50 ms",
                    "p99 ms",
                    "on time",
                    "overhead",
                    "observed",
                    "both");
            if (tuned != null) {
                writeCard(tuned, Tuner.search(network.info().tuning(), weights -> {
                    table.println(weights);
                    return show(evaluation.run(Method.SACCADE, paper.settings().withTuning(weights), budgets.get(0)))
                            .accuracy()
                            .miou();
                }));
            } else {
                sweep(evaluation, network.info().id());
            }
        }
        return 0;
    }

    private void sweep(Evaluation evaluation, String modelId) throws IOException {
        List<Row> wholes = new ArrayList<>(List.of(show(evaluation.whole())));
        for (Path card : others) {
            try (Network other = OnnxNetwork.load(card, new Compute(model.threads, false))) {
                wholes.add(show(evaluation.whole(other)));
            }
        }
        List<Row> rows = new ArrayList<>();
        for (String budget : budgets) {
            methods.forEach(method -> rows.add(show(evaluation.run(method, paper.settings(), budget))));
        }
        rows.addAll(wholes);
        Chart chart = new Chart();
        rows.forEach(row -> chart.add(row.method(), row.meanMs(), row.accuracy().miou()));
        save(
                Map.of(
                        "dataset",
                        data.path.toString(),
                        "model",
                        modelId,
                        "w_ms",
                        evaluation.whole().p50Ms(),
                        "rows",
                        rows),
                chart.toSvg("Accuracy against time", "mean milliseconds a frame", "mIoU"));
    }

    private Row show(Row row) {
        Accuracy accuracy = row.accuracy();
        spec.commandLine()
                .getOut()
                .printf(
                        Locale.ROOT,
                        "%-15s %6s %6.2f %6.2f %6.2f %7s %7.1f %7.1f %7.1f %7s %8s %7.1f%% %5.0f%%%n",
                        row.method(),
                        row.budget(),
                        accuracy.miou(),
                        accuracy.global(),
                        accuracy.perClass(),
                        cell("%.2f%%", row.flicker()),
                        row.meanMs(),
                        row.p50Ms(),
                        row.p99Ms(),
                        cell("%.0f%%", row.onTime()),
                        cell("%.1f", row.overheadMs()),
                        row.observed(),
                        row.withBoth());
        return row;
    }

    private static String cell(String format, @Nullable Double value) {
        return value == null ? "-" : String.format(Locale.ROOT, format, value);
    }

    private void save(Map<String, Object> results, String svg) throws IOException {
        String stem = "eval";
        for (int copy = 2;
                Files.exists(out.resolve(stem + ".json")) || Files.exists(out.resolve(stem + ".svg"));
                copy++) {
            stem = "eval-" + copy;
        }
        Files.write(out.resolve(stem + ".json"), JSON.writeValueAsBytes(new TreeMap<>(results)));
        Files.writeString(out.resolve(stem + ".svg"), svg);
        spec.commandLine().getOut().println("Wrote " + out.resolve(stem + ".json") + " and " + stem + ".svg");
    }

    private void writeCard(Path file, Tuning best) throws IOException {
        model.writeTunedCard(file, best);
        spec.commandLine().getOut().println("Wrote " + best + " to " + file);
    }
}
