package dev.saccade.sink.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes files so that neither a reader nor a restart after a crash sees half of one. */
final class AtomicFiles {
    private AtomicFiles() {}

    /** Writes to {@code temporary}, which must be on the same file system, and renames that to {@code file}. */
    static void write(Path file, byte[] content, Path temporary) throws IOException {
        Files.move(Files.write(temporary, content), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
