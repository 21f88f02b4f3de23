package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.Shutdown;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.sink.output.McapMergedFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of {@code run} that joins its recordings and its results in one file. */
final class MergeOptions {
    @Option(
            names = "--merged-mcap",
            paramLabel = "FILE",
            description =
                    "At the end, write one MCAP file with the results and all the topics of the ROS recordings. An existing file is kept.")
    @Nullable
    Path file;

    private @Nullable McapMergedFile merged;

    /** Refuses the option now, before any work is done, if it cannot be honoured. */
    void prepare(List<String> sourceNames) {
        if (file == null) {
            return;
        }
        List<List<Path>> recordings = sourceNames.stream()
                .map(Sources::rosRecordingFiles)
                .filter(files -> !files.isEmpty())
                .distinct()
                .toList();
        if (recordings.isEmpty()) {
            throw new IllegalArgumentException(
                    "--merged-mcap needs a ROS recording as a source; for the results alone, use --mcap");
        }
        merged = new McapMergedFile(file, recordings);
    }

    /** Writes the file if it was asked for, and returns false if it is missing or incomplete. */
    boolean write(List<Path> results, PrintWriter out, PrintWriter err) {
        if (merged == null) {
            return true;
        }
        // A live camera's oldest segments may have been deleted.
        List<Path> remaining = results.stream().distinct().filter(Files::exists).toList();
        try {
            McapMergedFile.Written written = writeUntilSignal(merged, remaining);
            out.println("Merged    " + written.file());
            if (!written.report().undefinedTypes().isEmpty()) {
                err.println("The recording does not define these types, so their messages are copied but Foxglove"
                        + " cannot show them: "
                        + String.join(", ", written.report().undefinedTypes()));
            }
            written.report().faults().forEach(fault -> err.println(written.file() + " lacks part of " + fault));
            return written.report().faults().isEmpty();
        } catch (IOException e) {
            err.println(file + " was not written: " + Objects.requireNonNullElse(e.getMessage(), e));
            return false;
        }
    }

    private static McapMergedFile.Written writeUntilSignal(McapMergedFile merged, List<Path> results)
            throws IOException {
        CompletableFuture<Void> finished = new CompletableFuture<>();
        CompletableFuture<Boolean> signalled = CompletableFuture.supplyAsync(() -> !Shutdown.waitFor(finished::isDone));
        try {
            return merged.write(results, () -> signalled.getNow(false));
        } finally {
            finished.complete(null);
        }
    }
}
