package dev.saccade.sink.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the disk space that {@linkplain Result#isUnmarked unmarked} results take in run folders, which are never
 * deleted. Each folder holds its own count, so the total outlasts a restart, and falls when a user removes a folder.
 */
final class UnmarkedUsage {
    private static final String FILE = ".unmarked";
    /** A folder's own blocks, and those of its small files and of its entries in the index. */
    private static final long FOLDER_OVERHEAD_BYTES = 32 << 10;

    private final Map<CameraFolder, Count> open = new HashMap<>();

    private long bytes;

    private static final class Count {
        long atOpening;
        long latest;
        long stored;
    }

    UnmarkedUsage(Path parent) throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent)) {
            for (Path folder : folders) {
                bytes += storedIn(folder);
            }
        }
    }

    private static long storedIn(Path folder) throws IOException {
        Path file = folder.resolve(FILE);
        String text = Files.isReadable(file) ? new String(Files.readAllBytes(file), UTF_8).strip() : "";
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
    }

    long bytes() {
        return bytes;
    }

    /** Starts to count what is added to a folder. */
    void opened(CameraFolder folder) throws IOException {
        Count count = new Count();
        count.stored = storedIn(folder.path());
        count.latest = count.stored;
        count.atOpening = Math.max(count.stored, FOLDER_OVERHEAD_BYTES);
        open.put(folder, count);
    }

    boolean counts(CameraFolder folder) {
        return open.containsKey(folder);
    }

    /** Takes in a folder's growth, if it is one that counts. */
    void update(CameraFolder folder) {
        Count count = open.get(folder);
        if (count != null) {
            long now = count.atOpening + folder.addedBytes();
            bytes += now - count.latest;
            count.latest = now;
        }
    }

    void flush() throws IOException {
        for (CameraFolder folder : open.keySet()) {
            store(folder);
        }
    }

    void closed(CameraFolder folder) throws IOException {
        store(folder);
        open.remove(folder);
    }

    private void store(CameraFolder folder) throws IOException {
        update(folder);
        Count count = open.get(folder);
        Path path = folder.path();
        if (count != null && count.latest != count.stored && Files.isDirectory(path)) {
            AtomicFiles.write(path.resolve(FILE), (count.latest + "\n").getBytes(UTF_8), path.resolve(FILE + ".tmp"));
            count.stored = count.latest;
        }
    }
}
