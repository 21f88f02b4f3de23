package dev.saccade.processor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * A numbered folder that one running processor holds. A restart takes the same folder and so the same identity,
 * which lets it resume at once; a second processor on the machine takes the next.
 *
 * @param identity the processor's static member id in its consumer group
 */
record StateDirectory(Path folder, String identity, DirectoryLock lock) implements AutoCloseable {
    /** Takes the first folder under {@code parent} that no running processor holds. */
    static StateDirectory acquire(Path parent) {
        try {
            for (int number = 0; ; number++) {
                Path folder = Files.createDirectories(parent.resolve(String.valueOf(number)));
                Optional<DirectoryLock> lock = DirectoryLock.tryAcquire(folder);
                if (lock.isPresent()) {
                    return new StateDirectory(folder, identityIn(folder), lock.orElseThrow());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot keep state in " + parent + "; choose a folder with --state", e);
        }
    }

    private static String identityIn(Path folder) throws IOException {
        Path file = folder.resolve("identity");
        if (!Files.exists(file) || Files.size(file) == 0) {
            Files.writeString(file, UUID.randomUUID().toString());
        }
        return Files.readString(file);
    }

    @Override
    public void close() {
        lock.close();
    }
}
