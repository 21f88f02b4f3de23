package dev.saccade.processor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/**
 * A numbered folder that one running processor holds. A restart takes the same folder and so the same identity,
 * which lets it resume at once; a second processor on the machine takes the next.
 */
final class Slot implements AutoCloseable {
    private final Path folder;
    private final FileChannel lock;
    private final String identity;

    private Slot(Path folder, FileChannel lock) throws IOException {
        this.folder = folder;
        this.lock = lock;
        Path file = folder.resolve("identity");
        if (!Files.exists(file) || Files.size(file) == 0) {
            Files.writeString(file, UUID.randomUUID().toString());
        }
        identity = Files.readString(file);
    }

    static Slot take(Path parent) {
        try {
            for (int number = 0; ; number++) {
                Path folder = Files.createDirectories(parent.resolve(String.valueOf(number)));
                FileChannel channel =
                        FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                if (tryLock(channel)) {
                    return new Slot(folder, channel);
                }
                channel.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot keep state in " + parent + "; choose a folder with --state", e);
        }
    }

    private static boolean tryLock(FileChannel channel) throws IOException {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            return false;
        }
    }

    Path folder() {
        return folder;
    }

    String identity() {
        return identity;
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
