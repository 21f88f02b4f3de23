package dev.saccade.label;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.saccade.label.OutputFile.Origin;
import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageHeader;
import dev.saccade.processor.DirectoryLock;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;

/**
 * The folder of masks, locked against other processes. A file is entered in the journal first and then moved into place
 * whole, so after a kill every file of the command's is complete and listed. Any other file is the user's, and is never
 * replaced or removed. Only {@link #conditionOf} and {@link #fileOf} may be called from several threads.
 */
final class OutputFolder implements AutoCloseable {
    /** Holds the journal, the lock and the file that is being written. */
    static final String STATE_FOLDER = ".saccade-label";

    private static final byte FIRST_BYTE_OF_PNG = (byte) 0x89;

    /** What has become of a file since it was written. */
    enum Condition {
        INTACT,
        /** It is missing, or it is a mask that was cut short, as by a power failure. */
        LOST,
        /** Something else has taken its place, such as a mask corrected by hand. */
        EDITED
    }

    /** Writes a file's content. It may close the stream. */
    interface Content {
        void writeTo(OutputStream out) throws IOException, InterruptedException;
    }

    /** One file cannot be put under its name, though others may. */
    static final class PlacementException extends IOException {
        private static final long serialVersionUID = 1;

        PlacementException(Path file, FileSystemException cause) {
            super("cannot write " + file + ": " + Report.reasonOf(cause), cause);
        }
    }

    private final Path root;
    private final Path temporary;
    private final DirectoryLock lock;
    private final Journal journal;

    private OutputFolder(Path root, DirectoryLock lock) throws IOException {
        this.root = root;
        this.lock = lock;
        temporary = root.resolve(STATE_FOLDER).resolve("output.tmp");
        journal = Journal.read(root.resolve(STATE_FOLDER).resolve("journal.jsonl"));
    }

    static boolean isOutputFolder(Path folder) {
        return Files.isDirectory(folder.resolve(STATE_FOLDER));
    }

    /** Opens the folder, and creates it if need be. */
    static OutputFolder open(Path root) throws IOException {
        if (!Files.isDirectory(root)) {
            if (Files.exists(root)) {
                throw new IllegalArgumentException("--out must be a folder, but " + root + " is a file");
            }
            Files.createDirectories(root);
        }
        DirectoryLock lock = DirectoryLock.tryAcquire(Files.createDirectories(root.resolve(STATE_FOLDER)))
                .orElseThrow(() -> new IllegalArgumentException("another `saccade label` is writing to " + root));
        try {
            return new OutputFolder(root, lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    Journal journal() {
        return journal;
    }

    Path fileOf(String name) {
        return root.resolve(name);
    }

    boolean exists(String name) {
        return Files.exists(fileOf(name), NOFOLLOW_LINKS);
    }

    Condition conditionOf(OutputFile output) throws IOException {
        Path file = fileOf(output.name());
        if (!Files.isRegularFile(file)) {
            return exists(output.name()) ? Condition.EDITED : Condition.LOST;
        }
        if (Digest.of(file).equals(output.digest())) {
            return Condition.INTACT;
        }
        return output.isMask() && isCutShort(Files.readAllBytes(file)) ? Condition.LOST : Condition.EDITED;
    }

    private static boolean isCutShort(byte[] png) {
        try {
            ImageHeader.read(png);
            return false;
        } catch (BadImageException e) {
            return png.length == 0 || png[0] == FIRST_BYTE_OF_PNG;
        }
    }

    /** Removes a file that is not {@linkplain Condition#EDITED edited}. */
    void remove(OutputFile output) throws IOException {
        if (exists(output.name())) {
            Files.delete(fileOf(output.name()));
        }
        journal.remove(output.name());
    }

    /** Writes a new mask. It is not forced to disk, since one that a power failure cuts short is made again. */
    OutputFile writeMask(String name, Origin origin, byte[] png) throws IOException {
        Files.write(temporary, png);
        return moveIntoPlace(new OutputFile(name, Digest.of(png), origin));
    }

    /** Writes any other new file. */
    void write(String name, Origin origin, Content content) throws IOException, InterruptedException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(temporary))) {
            content.writeTo(out);
        }
        try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
        moveIntoPlace(new OutputFile(name, Digest.of(temporary), origin));
    }

    private OutputFile moveIntoPlace(OutputFile output) throws IOException {
        journal.append(output);
        Path file = fileOf(output.name());
        try {
            Path parent = Objects.requireNonNull(file.toAbsolutePath().getParent());
            if (!Files.isDirectory(parent)) {
                Files.createDirectories(parent);
            }
            // Without options this is a rename that refuses to replace a file.
            Files.move(temporary, file);
        } catch (FileSystemException e) {
            throw new PlacementException(file, e);
        }
        return output;
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            Files.deleteIfExists(temporary);
        }
    }
}
