package dev.saccade.sink.output;

import dev.saccade.media.MemoryPool;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What the overlay videos of all cameras share. */
final class Overlays implements AutoCloseable {
    private final int maxSide;
    /**
     * A camera whose encoder is closed loses no frame: its video continues in the same file with a key frame, which only
     * takes more disk space.
     */
    private final MemoryPool<CameraFolder, CameraFolder, IOException> encoders;

    private @Nullable OverlayRenderer renderer;

    /** {@code maxSide} is {@link FileOutput#NO_OVERLAY} if there are to be none. */
    Overlays(int maxSide, MemoryPool.Quota encoderMemory, LongSupplier nanoClock) {
        this.maxSide = maxSide;
        encoders = new MemoryPool<>(encoderMemory, CameraFolder::closeEncoder, nanoClock);
    }

    boolean areWanted() {
        return maxSide != FileOutput.NO_OVERLAY;
    }

    int maxSide() {
        return maxSide;
    }

    /** Notes that a folder is about to encode a frame, and closes other folders' encoders until its own fits. */
    void reserveEncoder(CameraFolder folder, long bytes) throws IOException {
        encoders.put(folder, folder, bytes);
    }

    /** Flushes a folder, and closes its encoder if it has one. */
    void closeEncoder(CameraFolder folder) throws IOException {
        encoders.take(folder);
        folder.closeEncoder();
    }

    void closeIdleEncoders() throws IOException {
        encoders.closeIdle();
    }

    /** Made when it is first needed, because it loads native libraries. */
    OverlayRenderer renderer() {
        if (renderer == null) {
            renderer = new OverlayRenderer();
        }
        return renderer;
    }

    @Override
    public void close() {
        if (renderer != null) {
            renderer.close();
            renderer = null;
        }
    }
}
