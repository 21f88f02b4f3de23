package dev.saccade.ros;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SQLite file, opened so that nothing in its folder is written, created or locked. Where SQLite cannot read it on
 * those terms, it reads a temporary copy, which closing removes.
 */
final class Db3File implements AutoCloseable {
    private static final String COPY = "copy.db3";
    /** SQLite's write-ahead log, in which a recorder that was killed leaves its last messages. */
    private static final String LOG_SUFFIX = "-wal";

    private final String uri;
    private final @Nullable Path temporaryFolder;

    private Db3File(String uri, @Nullable Path temporaryFolder) {
        this.uri = uri;
        this.temporaryFolder = temporaryFolder;
    }

    static Db3File open(Path file) throws IOException {
        boolean compressed = RecordingReader.isCompressed(file);
        Path log = Path.of(file.toRealPath() + LOG_SUFFIX);
        boolean hasLog = Files.exists(log) && Files.size(log) > 0;
        if (!compressed && !hasLog) {
            // With "immutable", SQLite takes no locks and ignores any log.
            return new Db3File(file.toUri() + "?mode=ro&immutable=1", null);
        }
        Path folder = Files.createTempDirectory("saccade-db3-");
        Db3File copy = new Db3File(folder.resolve(COPY).toUri().toString(), folder);
        try (InputStream stored = Files.newInputStream(file);
                InputStream content = compressed ? new ZstdInputStreamNoFinalizer(stored) : stored) {
            Files.copy(content, folder.resolve(COPY));
            if (hasLog) {
                // From a stream, so that the copy of a read-only file is not read-only.
                try (InputStream logContent = Files.newInputStream(log)) {
                    Files.copy(logContent, folder.resolve(COPY + LOG_SUFFIX));
                }
            }
            return copy;
        } catch (IOException e) {
            copy.close();
            throw new IOException("it has to be read from a copy in " + folder.getParent() + ", which failed: " + e, e);
        }
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + uri);
    }

    @Override
    public void close() throws IOException {
        if (temporaryFolder != null) {
            for (String suffix : List.of("", LOG_SUFFIX, "-shm")) {
                Files.deleteIfExists(temporaryFolder.resolve(COPY + suffix));
            }
            Files.deleteIfExists(temporaryFolder);
        }
    }
}
