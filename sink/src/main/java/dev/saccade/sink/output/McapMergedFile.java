package dev.saccade.sink.output;

import dev.saccade.ros.McapMerger;
import dev.saccade.ros.ResultTopics;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * One MCAP file with the source recordings' own topics and the results. It is written once the results are complete,
 * so that copying a large recording holds up no frame, and a failure here loses no result.
 */
public final class McapMergedFile {
    private final Path wanted;
    private final List<List<Path>> recordings;

    /** The file that was written, and what it lacks. */
    public record Written(Path file, McapMerger.Report report) {}

    /**
     * Checks that the file can be made. If its name is taken by then, a number is added to it.
     *
     * @param recordings the files of each, in order
     */
    public McapMergedFile(Path file, List<List<Path>> recordings) {
        wanted = file;
        this.recordings = recordings;
        FileOutput.requireWritable(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    }

    /**
     * Writes the file. If that fails or is cancelled, the part that was written is removed, so that it cannot pass for
     * the whole.
     *
     * @param results the files that {@link McapOutput} wrote
     */
    public Written write(List<Path> results, BooleanSupplier cancelled) throws IOException {
        List<McapMerger.Input> inputs = new ArrayList<>();
        recordings.forEach(files -> inputs.add(new McapMerger.Input(files, ResultTopics::besideNewResults)));
        inputs.add(new McapMerger.Input(results, UnaryOperator.identity()));
        Path file = UniqueNames.file(wanted);
        OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
        try (out) {
            return new Written(file, McapMerger.merge(inputs, out, cancelled));
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }
}
