package dev.saccade.cli.lifecycle;

import dev.saccade.processor.DirectoryLock;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.LoggerFactory;

/**
 * A temporary folder that is removed, with all that is in it, when closed. A process that is killed cannot do that, so
 * each new folder's maker also removes those whose process has gone.
 */
public final class TemporaryFolder implements AutoCloseable {
    /** The system property in which the launcher names the folder that it has made for this process. */
    public static final String LAUNCHER_PROPERTY = "saccade.temporary";

    private static final String PREFIX = "saccade-";
    /**
     * Made once the folder is locked. It tells the folder from a user's own of a like name, and from one being set up.
     */
    private static final String MARKER = ".saccade-temporary";

    private final Path folder;
    private final DirectoryLock lock;

    /** Makes a new one in the JVM's temporary folder. */
    public static TemporaryFolder create() throws IOException {
        TemporaryFolder created = new TemporaryFolder(Files.createTempDirectory(PREFIX));
        created.removeAbandonedSiblings();
        return created;
    }

    /** The folder that {@code TMPDIR} names, and not the launcher's within it, which is gone when a user looks. */
    public static Path systemFolder() {
        Path folder = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        return System.getProperty(LAUNCHER_PROPERTY) == null
                ? folder
                : folder.resolve("..").normalize();
    }

    /** Removes the folder that the launcher made for this process, for one that is about to halt. */
    public static void removeLaunchersFolder() throws IOException {
        String own = System.getProperty(LAUNCHER_PROPERTY);
        if (own != null) {
            Utils.delete(Path.of(own).toFile());
        }
    }

    /** Takes charge of an empty folder that was made for this process. */
    public TemporaryFolder(Path folder) throws IOException {
        this.folder = folder;
        lock = DirectoryLock.tryAcquire(folder).orElseThrow();
        Files.createFile(folder.resolve(MARKER));
    }

    /** Removes the folders beside this one that this user's killed processes left. */
    public void removeAbandonedSiblings() {
        try (DirectoryStream<Path> others =
                Files.newDirectoryStream(folder.toAbsolutePath().getParent(), PREFIX + "*")) {
            UserPrincipal user = Files.getOwner(folder);
            for (Path other : others) {
                removeIfAbandoned(other, user);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(TemporaryFolder.class).debug("could not look for abandoned folders", e);
        }
    }

    private static void removeIfAbandoned(Path other, UserPrincipal user) {
        try {
            if (Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(other).equals(user)
                    && Files.exists(other.resolve(MARKER))) {
                Optional<DirectoryLock> free = DirectoryLock.tryAcquire(other);
                if (free.isPresent()) {
                    free.orElseThrow().close();
                    Utils.delete(other.toFile());
                }
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(TemporaryFolder.class)
                    .debug("{} was not removed; another process may be at it", other, e);
        }
    }

    public Path resolve(String name) {
        return folder.resolve(name);
    }

    @Override
    public void close() throws IOException {
        lock.close();
        Utils.delete(folder.toFile());
    }
}
