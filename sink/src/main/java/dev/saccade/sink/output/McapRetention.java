package dev.saccade.sink.output;

import dev.saccade.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the MCAP files of {@linkplain Result#mayNeverEnd sources that may never end} under a size limit. Half of it is
 * for the files that are kept for good, which take such results until it is used. The other half is for the segments
 * that take them from then on, of which the oldest are deleted. A hidden file beside them lists both kinds by name, so
 * the limit holds across restarts, and no file that a user has made or renamed is deleted.
 */
final class McapRetention {
    private static final Logger LOG = LoggerFactory.getLogger(McapRetention.class);
    private static final int VERSION = 1;
    /** Deleting the oldest of this many leaves most of their room in use. */
    private static final int SEGMENTS = 8;

    private final Path listFile;
    private final @Nullable Long givenBytes;
    private final long maxBytes;
    private final List<Path> kept = new ArrayList<>();
    /** From the oldest on. */
    private final List<Path> segments = new ArrayList<>();

    /** {@code maxBytes} is the last limit that the user gave, so that a command without one deletes no more. */
    private record Stored(int version, @Nullable Long maxBytes, List<String> kept, List<String> segments) {}

    McapRetention(Path wanted, LiveSettings settings) throws IOException {
        listFile = wanted.toAbsolutePath().resolveSibling("." + wanted.getFileName() + ".live");
        Stored stored = read(listFile);
        stored.kept().stream().map(this::beside).forEach(kept::add);
        stored.segments().stream().map(this::beside).forEach(segments::add);
        givenBytes = settings.maxBytes() != null ? settings.maxBytes() : stored.maxBytes();
        // Half of the output folder's default, since the two and the topics often share a disk.
        maxBytes = givenBytes != null
                ? givenBytes
                : LiveSettings.defaultLimit(
                                Objects.requireNonNull(listFile.getParent()), bytesOf(kept) + bytesOf(segments))
                        / 2;
    }

    private static Stored read(Path file) throws IOException {
        try {
            Stored stored = Files.exists(file) ? Json.read(Files.readAllBytes(file), Stored.class) : null;
            if (stored != null && stored.version() == VERSION && stored.kept() != null && stored.segments() != null) {
                return stored;
            }
        } catch (IllegalArgumentException damaged) {
            LOG.warn("{} is damaged, so earlier MCAP files stay and no longer count towards the limit", file);
        }
        return new Stored(VERSION, null, List.of(), List.of());
    }

    private Path beside(String name) {
        return listFile.resolveSibling(Path.of(name).getFileName());
    }

    private static long bytesOf(List<Path> files) {
        return files.stream().mapToLong(file -> file.toFile().length()).sum();
    }

    long maxBytes() {
        return maxBytes;
    }

    /** Whether the files that are kept for good have used their half. */
    boolean keptAreFull() {
        return bytesOf(kept) >= maxBytes / 2;
    }

    boolean isFull(Path segment) {
        return segment.toFile().length() >= maxBytes / 2 / SEGMENTS;
    }

    /** Counts a file that is kept for good. */
    void addKept(Path file) throws IOException {
        Path entry = file.toAbsolutePath();
        if (!kept.contains(entry)) {
            kept.add(entry);
            store();
        }
    }

    /** Counts a new segment, and deletes the oldest until there is room for it to grow to its full size. */
    void addSegment(Path file) throws IOException {
        // The name may be that of an earlier segment which is gone.
        segments.remove(file.toAbsolutePath());
        while (!segments.isEmpty() && bytesOf(segments) > maxBytes / 2 - maxBytes / 2 / SEGMENTS) {
            Path oldest = segments.remove(0);
            if (Files.deleteIfExists(oldest)) {
                LOG.info("deleted {}, the oldest MCAP segment", oldest);
            }
        }
        segments.add(file.toAbsolutePath());
        store();
    }

    private void store() throws IOException {
        Stored stored = new Stored(VERSION, givenBytes, namesOfExisting(kept), namesOfExisting(segments));
        AtomicFiles.write(listFile, Json.write(stored), listFile.resolveSibling(listFile.getFileName() + ".tmp"));
    }

    private static List<String> namesOfExisting(List<Path> files) {
        files.removeIf(Files::notExists);
        return files.stream().map(file -> String.valueOf(file.getFileName())).toList();
    }
}
