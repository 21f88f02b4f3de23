package dev.saccade.cli.offline;

import dev.saccade.bench.Row;
import dev.saccade.bench.Scenario;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Prints the lines of {@code saccade eval-suite} as they are measured, and then their means. */
final class SuiteTable {
    private static final String NAME = "%-28s";

    private final PrintWriter out;
    private final Set<Scenario> scenarios;
    private final List<Score> earlier;
    private final List<Score> scores = new ArrayList<>();

    /**
     * One sequence in one scenario, in per cent.
     *
     * @param sd the standard deviation of the IoU over the seeds; 0 for one seed
     * @param observed the pixels put through the network, against the plain model's
     */
    record Score(
            String sequence,
            boolean heldOut,
            String scenario,
            double iou,
            double sd,
            double boundaryIou,
            double observed) {}

    /** Each score that has a twin in {@code earlier} is followed by its change from that. */
    SuiteTable(PrintWriter out, Set<Scenario> scenarios, List<Score> earlier) {
        this.scenarios = scenarios;
        this.out = out;
        this.earlier = earlier;
    }

    void printHeadings() {
        out.printf(NAME, "sequence");
        for (Scenario scenario : scenarios) {
            out.printf(
                    " | %6s %5s%s %8s %8s",
                    scenario.label(), "sd", earlier.isEmpty() ? "" : " change", "boundary", "observed");
        }
        out.println();
    }

    void add(String sequence, boolean heldOut, List<Row> rows) {
        List<Score> added = rows.stream()
                .map(row -> new Score(
                        sequence,
                        heldOut,
                        row.budget(),
                        row.accuracy().miou(),
                        Objects.requireNonNullElse(row.miouSd(), 0.0),
                        row.boundaryIou(),
                        row.observed()))
                .toList();
        scores.addAll(added);
        printMean(sequence, added);
    }

    void printMeans() {
        List<Score> heldOut = scores.stream().filter(Score::heldOut).toList();
        if (!heldOut.isEmpty()) {
            printMean("mean of the held out", heldOut);
        }
        printMean("mean", scores);
    }

    List<Score> scores() {
        return scores;
    }

    /** The mean's deviation takes the sequences' seeds to be independent. */
    private void printMean(String name, List<Score> group) {
        out.printf(NAME, name);
        for (Scenario scenario : scenarios) {
            List<Score> column = group.stream()
                    .filter(score -> score.scenario().equals(scenario.label()))
                    .toList();
            double change = mean(column, this::change);
            out.printf(
                    Locale.ROOT,
                    " | %6.2f %5.2f%s %8.2f %7.1f%%",
                    mean(column, Score::iou),
                    Math.sqrt(mean(column, score -> score.sd() * score.sd()) / column.size()),
                    earlier.isEmpty()
                            ? ""
                            : Double.isNaN(change) ? "      -" : String.format(Locale.ROOT, " %+6.2f", change),
                    mean(column, Score::boundaryIou),
                    mean(column, Score::observed));
        }
        out.println();
    }

    private double change(Score score) {
        return earlier.stream()
                .filter(old -> score.sequence().equals(old.sequence())
                        && score.scenario().equals(old.scenario()))
                .mapToDouble(old -> score.iou() - old.iou())
                .findFirst()
                .orElse(Double.NaN);
    }

    private static double mean(List<Score> scores, ToDoubleFunction<Score> figure) {
        return scores.stream().mapToDouble(figure).average().orElse(Double.NaN);
    }
}
