package dev.saccade.compare;

import dev.saccade.protocol.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints a comparison, and writes it as JSON and as a page. */
public final class ComparisonOutput {
    private ComparisonOutput() {}

    /** The names are those that the user gave the two runs. */
    public static void write(
            Comparison comparison, Pairing pairing, String firstName, String secondName, Path folder, PrintWriter out)
            throws IOException {
        Comparison.Report report = comparison.report(firstName, secondName, pairing);
        List<String> summary = summary(report);
        summary.forEach(line -> out.println(printable(line)));
        out.printf(Locale.ROOT, "%n%-24s %7s %7s %7s%n", "Class", "IoU", "in A", "in B");
        for (Comparison.ClassScore score : report.classes()) {
            out.printf(
                    Locale.ROOT,
                    "%-24s %7s %7s %7s%n",
                    printable(score.name()),
                    iouOf(score),
                    percent(score.shareInA()),
                    percent(score.shareInB()));
        }
        out.println(report.mostDifferent().isEmpty() ? "" : System.lineSeparator() + "The frames that differ most");
        report.mostDifferent().forEach(frame -> out.println("  " + printable(describe(frame))));
        Files.createDirectories(folder);
        Files.write(folder.resolve("compare.json"), Json.write(report));
        Path page =
                Files.writeString(folder.resolve("compare.html"), ComparisonPage.render(summary, report, comparison));
        out.println("Page       " + page);
    }

    private static List<String> summary(Comparison.Report report) {
        List<String> lines = new ArrayList<>(List.of(
                "A          " + report.a() + models(report.modelsOfA()),
                "B          " + report.b() + models(report.modelsOfB()),
                "Frames     " + report.frames() + " compared, " + report.onlyInA() + " only in A, " + report.onlyInB()
                        + " only in B" + (report.deleted() > 0 ? ", " + report.deleted() + " deleted" : ""),
                "Agreement  " + percent(report.agreement()) + " of pixels",
                "Mean IoU   " + percent(report.meanIou())));
        if (report.classes().stream().anyMatch(score -> score.onlyIn() != null)) {
            lines.add(
                    "Classes that only one model has are left out of the mean. To match two names, give --same NAME=OTHER.");
        }
        if (report.byId()) {
            lines.add(
                    "Some masks have no class names, so theirs are matched by id. That is right only for the same model.");
        }
        return lines;
    }

    private static String models(List<String> ids) {
        return ids.isEmpty() ? "" : " (" + String.join(", ", ids) + ")";
    }

    static String iouOf(Comparison.ClassScore score) {
        return score.onlyIn() == null ? percent(score.iou()) : "only " + score.onlyIn();
    }

    static String describe(Comparison.FrameScore frame) {
        return percent(frame.agreement()) + " agree: camera " + frame.camera() + ", frame " + frame.frame()
                + (frame.file() == null ? "" : ", " + frame.file()) + " (partition " + frame.sourcePartition()
                + ", offset "
                + frame.sourceOffset() + ")";
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * share);
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{Cntrl}", "?");
    }
}
