package dev.saccade.cli.offline;

import dev.saccade.bench.Row;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints the rows of {@code saccade eval} as they are measured. */
final class EvalTable {
    private final PrintWriter out;
    private final List<Column> columns = new ArrayList<>();

    /** A negative width aligns the column to the left. */
    private record Column(String heading, int width, Function<Row, String> cell) {}

    /** With {@code spread}, each kind of IoU is followed by its standard deviation over the seeds. */
    EvalTable(PrintWriter out, boolean foreground, boolean spread) {
        this.out = out;
        columns.add(new Column("method", -15, Row::method));
        columns.add(new Column("budget", 10, EvalTable::budget));
        number(foreground ? "IoU" : "mIoU", 6, "%.2f", row -> row.accuracy().miou());
        if (spread) {
            number("sd", 5, "%.2f", Row::miouSd);
        }
        number("boundary", 8, "%.2f", Row::boundaryIou);
        if (spread) {
            number("sd", 5, "%.2f", Row::boundaryIouSd);
        }
        number("global", 6, "%.2f", row -> row.accuracy().global());
        number("class", 6, "%.2f", row -> row.accuracy().perClass());
        number("flicker", 7, "%.2f%%", Row::flicker);
        number("mean ms", 7, "%.1f", Row::meanMs);
        number("x plain", 7, "%.2f", Row::timeRatio);
        number("CPU ms", 6, "%.1f", Row::cpuMs);
        number("p50 ms", 6, "%.1f", Row::p50Ms);
        number("p99 ms", 6, "%.1f", Row::p99Ms);
        number("on time", 7, "%.0f%%", Row::onTime);
        number("overhead", 8, "%.1f", Row::overheadMs);
        number("observed", 8, "%.1f%%", Row::observed);
        number("no net", 6, "%.0f%%", Row::noNetwork);
        number("its ms", 6, "%.2f", Row::noNetworkMs);
    }

    private void number(String heading, int width, String format, Function<Row, @Nullable Double> figure) {
        columns.add(new Column(heading, width, row -> {
            Double value = figure.apply(row);
            return value == null ? "-" : String.format(Locale.ROOT, format, value);
        }));
    }

    private static String budget(Row row) {
        return row.matchedShare() == null ? row.budget() : row.budget() + "=" + row.matchedShare() + "%";
    }

    void printHeadings() {
        printLine(Column::heading);
    }

    /** Prints a row, and returns it. */
    Row print(Row row) {
        printLine(column -> column.cell().apply(row));
        return row;
    }

    private void printLine(Function<Column, String> text) {
        out.println(columns.stream()
                .map(column -> String.format("%" + column.width() + "s", text.apply(column)))
                .collect(Collectors.joining(" ")));
    }
}
