package dev.saccade.cli.lifecycle;

import dev.saccade.protocol.ClusterException;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognises a failure that a full disk has caused. Java has no exception for that, and each library wraps the system's
 * message in its own way, or drops it.
 */
public final class FullDisk {
    private static final Pattern SYSTEM_MESSAGE =
            Pattern.compile("No space left on device|Disk quota exceeded|not enough space on the disk");
    /** Any failure to write is put down to a disk with less room than this, in whatever language it is reported. */
    private static final long FULL_BELOW_BYTES = 1 << 20;
    /** A native library that could not be unpacked is removed again, and the largest takes about this much. */
    private static final long LIBRARY_BYTES = 64 << 20;

    private FullDisk() {}

    /** A folder that a command may write to, and how to choose another. */
    private record Place(Path path, String remedy) {
        /** The path itself may not have been made yet. */
        File existing() {
            Path found = path.toAbsolutePath();
            while (!found.toFile().isDirectory() && found.getParent() != null) {
                found = found.getParent();
            }
            return found.toFile();
        }

        long freeBytes() {
            return existing().getUsableSpace();
        }
    }

    /**
     * The line to print, if a full disk is the cause.
     *
     * @param named the files and folders in the command's options
     */
    public static Optional<String> explain(Throwable error, List<Path> named) {
        List<Throwable> causes = ClusterException.chain(error).toList();
        boolean saysSo = causes.stream()
                .anyMatch(cause -> SYSTEM_MESSAGE
                        .matcher(String.valueOf(cause.getMessage()))
                        .find());
        long fullBelow = saysSo
                ? Long.MAX_VALUE
                : causes.stream().anyMatch(LinkageError.class::isInstance)
                        ? LIBRARY_BYTES
                        : causes.stream().anyMatch(FullDisk::mayBeFailedWrite) ? FULL_BELOW_BYTES : 0;
        return places(named)
                .filter(place -> place.existing().canWrite() && place.freeBytes() < fullBelow)
                .min(Comparator.comparingLong(Place::freeBytes))
                .map(place -> "the disk that holds " + place.path() + " is full; free some space" + place.remedy());
    }

    /** Java has subclasses for a missing file, a refusal and a network's errors, but none for this. */
    private static boolean mayBeFailedWrite(Throwable error) {
        return error.getClass() == IOException.class || error.getClass() == FileSystemException.class;
    }

    private static Stream<Place> places(List<Path> named) {
        return Stream.concat(
                named.stream().map(path -> new Place(path, "")),
                Stream.of(
                        new Place(TemporaryFolder.systemFolder(), ", or choose another disk with the TMPDIR variable"),
                        new Place(Path.of("").toAbsolutePath(), ""),
                        new Place(Path.of(System.getProperty("user.home")), "")));
    }
}
