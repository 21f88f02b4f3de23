package dev.saccade.sink.output;

import org.jspecify.annotations.Nullable;

/** What the overlay videos of all cameras share. */
final class Overlays implements AutoCloseable {
    private final int maxSide;
    private final EncoderPool encoders;
    private @Nullable OverlayRenderer renderer;

    /** {@code maxSide} is {@link FileOutput#NO_OVERLAY} if there are to be none. */
    Overlays(int maxSide, EncoderPool encoders) {
        this.maxSide = maxSide;
        this.encoders = encoders;
    }

    boolean areWanted() {
        return maxSide != FileOutput.NO_OVERLAY;
    }

    int maxSide() {
        return maxSide;
    }

    EncoderPool encoders() {
        return encoders;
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
