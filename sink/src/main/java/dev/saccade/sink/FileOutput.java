package dev.saccade.sink;

import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes each camera's masks, timings and overlay video under one folder, and never over an earlier run's. */
public final class FileOutput implements Output {
    private static final Logger LOG = LoggerFactory.getLogger(FileOutput.class);
    /** Each open folder holds an encoder of a few megabytes and two files. */
    private static final int MOST_OPEN = 256;
    /** A camera this long silent has its files closed; they are continued if it comes back. */
    private static final Duration IDLE = Duration.ofMinutes(10);

    private final Path parent;
    private final Consumer<Path> opened;
    private final Overlay overlay = new Overlay();
    private final Map<String, Open> byCamera = new LinkedHashMap<>();

    private record Open(String owner, CameraFolder folder, long usedNanos) {}

    /** Makes the folder at once, so that one that cannot be written is refused at the start. */
    public FileOutput(Path parent, Consumer<Path> opened) {
        this.parent = parent;
        this.opened = opened;
        requireWritable(parent);
    }

    static void requireWritable(Path folder) {
        try {
            Files.delete(Files.createTempFile(Files.createDirectories(folder), ".", null));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write to " + folder + "; choose another folder", e);
        }
    }

    @Override
    public void accept(Result result) throws IOException {
        String camera = result.timings().camera();
        String owner = String.join("\n", result.topicId(), result.headers().run(), camera, "");
        Open open = byCamera.remove(camera);
        // A record whose headers were refused has no run, and belongs with the frames around it.
        boolean continues = open != null
                && (open.owner().equals(owner)
                        || (result.timings().status() == Timings.Status.REJECTED
                                && result.headers().run().isEmpty()));
        if (open != null && !continues) {
            open.folder().close();
        }
        CameraFolder folder = open != null && continues ? open.folder() : CameraFolder.open(parent, camera, owner);
        byCamera.put(camera, new Open(open != null && continues ? open.owner() : owner, folder, System.nanoTime()));
        if (!continues) {
            opened.accept(folder.path());
        }
        if (result.timings().status() == Timings.Status.SEGMENTED && result.mask() == null) {
            LOG.warn(
                    "camera {}: retention took the mask of frame {} before it was written",
                    camera,
                    result.timings().frame());
        }
        folder.write(result, overlay);
        if (result.headers().end()) {
            byCamera.remove(camera);
            folder.close();
        }
    }

    /** Files are written unbuffered, so there is only closing to do. The map is in order of last use. */
    @Override
    public void flush() throws IOException {
        for (Iterator<Open> all = byCamera.values().iterator(); all.hasNext(); ) {
            Open open = all.next();
            if (byCamera.size() > MOST_OPEN || System.nanoTime() - open.usedNanos() > IDLE.toNanos()) {
                all.remove();
                open.folder().close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (overlay) {
            for (Open open : byCamera.values()) {
                open.folder().close();
            }
        }
    }
}
