package dev.saccade.ros;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the messages of one file of a recording, in the order in which they were written. */
public interface RecordingReader extends AutoCloseable {
    /** An uncompressed 8K frame is 100 MB. */
    int MAX_MESSAGE_BYTES = 128 << 20;

    /** Opens an MCAP or SQLite file, by its name. Messages of channels that are not wanted are passed over unread. */
    static RecordingReader open(Path file, Predicate<Channel> wanted) throws IOException {
        return isSqlite(file) ? new Db3Reader(Db3File.open(file), wanted) : McapReader.open(file, wanted);
    }

    /** Whether a file is named like an MCAP file. */
    static boolean isMcap(Path file) {
        return nameOf(file).matches("(?s).*\\.mcap(\\.zstd)?");
    }

    /** Whether a file is named like a rosbag2 SQLite file. */
    static boolean isSqlite(Path file) {
        return nameOf(file).matches("(?s).*\\.db3(\\.zstd)?");
    }

    /** Whether a file is named like one that rosbag2 has compressed as a whole. */
    static boolean isCompressed(Path file) {
        return nameOf(file).endsWith(".zstd");
    }

    private static String nameOf(Path file) {
        return String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    }

    /** The channels met so far. */
    List<Channel> channels();

    /** The next wanted message, or null at the end. Throws if the file is damaged or stops before its end. */
    @Nullable
    RecordedMessage next() throws IOException;

    @Override
    void close() throws IOException;
}
