package dev.saccade.sink.output;

import dev.saccade.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far the files of a {@link CameraFolder} are known to be complete. It is stored there as JSON.
 *
 * @param timings only the lines of {@code timings.jsonl} after this need to be read again
 * @param stats the same for {@code stats.jsonl}
 * @param overlayOffsets by partition, the frames that the overlay video has dealt with
 * @param model that of the latest class list; null if none has been written
 */
record Checkpoint(
        int version,
        JsonLinesFile.Position timings,
        JsonLinesFile.Position stats,
        Map<Integer, WrittenOffsets.Saved> overlayOffsets,
        VideoFile.Position overlay,
        @Nullable String model) {
    static final int VERSION = 3;
    private static final String FILE = ".checkpoint";

    static boolean existsIn(Path folder) {
        return Files.exists(folder.resolve(FILE));
    }

    /** Null if the folder has none that this release can read. The folder's other files are enough to go on from. */
    static @Nullable Checkpoint readFrom(Path folder) throws IOException {
        if (!existsIn(folder)) {
            return null;
        }
        try {
            Checkpoint checkpoint = Json.read(Files.readAllBytes(folder.resolve(FILE)), Checkpoint.class);
            return checkpoint.version() == VERSION ? checkpoint : null;
        } catch (IllegalArgumentException damaged) {
            return null;
        }
    }

    void writeTo(Path folder) throws IOException {
        AtomicFiles.write(folder.resolve(FILE), Json.write(this), folder.resolve(FILE + ".tmp"));
    }
}
