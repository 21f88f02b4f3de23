package dev.saccade.sink.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How live cameras' output is kept.
 *
 * @param segmentLength a new segment starts at each multiple of this time since 1970
 * @param maxBytes for all segments in the output folder together; null for the folder's last limit, or the default
 */
public record LiveSettings(Duration segmentLength, @Nullable Long maxBytes) {
    /** At 5 masks a second, a segment then has 3,000 files. */
    public static final LiveSettings DEFAULT = new LiveSettings(Duration.ofMinutes(10), null);

    private static final long DEFAULT_MAX_BYTES = 10L << 30;
    /**
     * The default is at most the free space over this. A file system usually has an inode for each 16 kB, so masks of
     * 4 kB would use up its inodes at a quarter.
     */
    private static final int FREE_SPACE_DIVISOR = 5;

    private static final String LIMIT_FILE = ".live-limit";

    /**
     * The limit for a folder whose segments take {@code usedBytes}. The folder remembers one that is given, so that a
     * later command which leaves it out does not delete what it allowed.
     */
    long limitFor(Path folder, long usedBytes) throws IOException {
        Path file = folder.resolve(LIMIT_FILE);
        if (maxBytes != null) {
            AtomicFiles.write(file, (maxBytes + "\n").getBytes(UTF_8), folder.resolve(LIMIT_FILE + ".tmp"));
            return maxBytes;
        } else if (!Files.exists(file)) {
            return defaultLimit(folder, usedBytes);
        }
        String stored = Files.readString(file).strip();
        if (!stored.matches("[1-9]\\d{6,17}")) {
            throw new IllegalArgumentException(file + " is damaged; give --live-output-mb to set the limit again");
        }
        return Long.parseLong(stored);
    }

    /** {@code usedBytes} count as free, so that the limit is the same after a restart. */
    static long defaultLimit(Path folder, long usedBytes) throws IOException {
        long available = Files.getFileStore(folder).getUsableSpace() + usedBytes;
        return Math.min(DEFAULT_MAX_BYTES, available / FREE_SPACE_DIVISOR);
    }
}
