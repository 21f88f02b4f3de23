package dev.saccade.ingest.source.ros;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.ros.McapReader;
import dev.saccade.ros.RecordingReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Finds the files of a ROS recording. */
public final class RosFiles {
    static final String CONVERT =
            "; convert it with `rosbags-convert --src IT --dst NEW --dst-storage mcap` (pip install rosbags)";

    private RosFiles() {}

    /** The MCAP or SQLite files that a file or folder stands for, in order; none if it is no ROS recording. */
    public static List<Path> of(Path path) {
        List<Path> all = (Files.isDirectory(path) ? ImageFiles.list(path, Files::isRegularFile) : List.of(path))
                .stream()
                        // macOS leaves such a file beside each copy.
                        .filter(file -> !nameOf(file).startsWith("._"))
                        .toList();
        // Playing a compressed recording leaves its files unpacked beside the compressed ones.
        List<Path> distinct = all.stream()
                .filter(file -> !RecordingReader.isCompressed(file) || !all.contains(unpacked(file)))
                .toList();
        List<Path> mcap = distinct.stream().filter(RecordingReader::isMcap).toList();
        List<Path> sqlite = distinct.stream().filter(RecordingReader::isSqlite).toList();
        if (!sqlite.isEmpty() && (mcap.isEmpty() || declaresSqlite(path.resolve("metadata.yaml")))) {
            return sqlite;
        } else if (mcap.isEmpty()
                && all.stream()
                        .anyMatch(file -> nameOf(file).toLowerCase(Locale.ROOT).endsWith(".bag"))) {
            throw new SourceException(path + " is a ROS 1 bag, and only ROS 2 recordings can be read" + CONVERT);
        }
        // A merged file that was saved beside its source repeats every message.
        List<Path> original = mcap.size() == 1
                ? mcap
                : mcap.stream()
                        .filter(file -> !McapReader.wasWrittenBySaccade(file))
                        .toList();
        return original.isEmpty() ? mcap : original;
    }

    private static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }

    private static Path unpacked(Path compressed) {
        return compressed.resolveSibling(nameOf(compressed).replaceFirst("\\.[^.]*$", ""));
    }

    /** Settles which files are the recording, where a conversion or a run's output has been saved beside them. */
    private static boolean declaresSqlite(Path metadata) {
        if (!Files.isRegularFile(metadata)) {
            return false;
        }
        try (Stream<String> lines = Files.lines(metadata, ISO_8859_1)) {
            return lines.anyMatch(line -> line.matches("\\s*storage_identifier:\\W*sqlite3\\W*"));
        } catch (IOException e) {
            throw new SourceException("cannot read " + metadata + ": " + e, e);
        }
    }
}
