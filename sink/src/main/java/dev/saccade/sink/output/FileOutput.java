package dev.saccade.sink.output;

import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Writes each camera's masks, timings and overlay video under one folder, and never over an earlier run's. Its memory
 * does not grow with the number of cameras or runs, because all that is needed to continue a run is on disk.
 */
public final class FileOutput implements Output {
    /** An open folder takes about 2 kB without its encoder. Opening one again costs a few small reads. */
    private static final int MAX_OPEN_FOLDERS = 4096;

    private static final long MAX_ENCODER_BYTES = 256L << 20;

    private final RunFolders runFolders;
    private final Consumer<Path> opened;
    private final EncoderPool encoders;
    private final int maxOpenFolders;
    /** From the least to the most recently used. */
    private final Map<String, OpenRun> runsByCamera = new LinkedHashMap<>(16, 0.75f, true);

    private record OpenRun(String key, CameraFolder folder) {}

    /** Makes the folder at once, so that one that cannot be written is refused at the start. */
    public FileOutput(Path parent, Consumer<Path> opened) {
        this(parent, opened, new EncoderPool(MAX_ENCODER_BYTES, System::nanoTime), MAX_OPEN_FOLDERS);
    }

    FileOutput(Path parent, Consumer<Path> opened, EncoderPool encoders, int maxOpenFolders) {
        this.opened = opened;
        this.encoders = encoders;
        this.maxOpenFolders = maxOpenFolders;
        requireWritable(parent);
        try {
            runFolders = new RunFolders(parent);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot index the earlier runs in " + parent, e);
        }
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
        String key = runKey(result);
        OpenRun run = runsByCamera.get(camera);
        boolean alreadyOpen = run != null && run.key().equals(key);
        CameraFolder folder = run != null && alreadyOpen ? run.folder() : open(camera, key);
        folder.write(result, encoders);
        if (!alreadyOpen || result.headers().end()) {
            // After the write, so that the latest run's timings cover any earlier record that is delivered again.
            runFolders.setLatestKey(result, key);
        }
        if (result.headers().end()) {
            closeRun(camera);
        }
    }

    /** A record that was rejected for its headers names no run, and is filed with the frames before it. */
    private String runKey(Result result) throws IOException {
        boolean runUnknown = result.timings().status() == Timings.Status.REJECTED
                && result.headers().run().isEmpty();
        return Objects.requireNonNullElse(runUnknown ? runFolders.latestKey(result) : null, RunFolders.key(result));
    }

    private CameraFolder open(String camera, String key) throws IOException {
        closeRun(camera);
        if (runsByCamera.size() >= maxOpenFolders) {
            closeRun(runsByCamera.keySet().iterator().next());
        }
        CameraFolder folder = new CameraFolder(runFolders.folderFor(key, camera));
        runsByCamera.put(camera, new OpenRun(key, folder));
        opened.accept(folder.path());
        return folder;
    }

    private void closeRun(String camera) throws IOException {
        OpenRun run = runsByCamera.remove(camera);
        if (run != null) {
            encoders.release(run.folder());
        }
    }

    @Override
    public void flush() throws IOException {
        for (OpenRun run : runsByCamera.values()) {
            run.folder().flush();
        }
        encoders.releaseIdle();
    }

    @Override
    public void close() throws IOException {
        while (!runsByCamera.isEmpty()) {
            closeRun(runsByCamera.keySet().iterator().next());
        }
    }
}
