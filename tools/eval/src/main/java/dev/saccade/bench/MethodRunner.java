package dev.saccade.bench;

import dev.saccade.engine.internal.state.CameraHistory;
import java.util.OptionalLong;

/** One {@link Method} at one budget, ready to run over a sequence. */
interface MethodRunner extends AutoCloseable {
    /** Segments a JPEG or PNG file. */
    FrameOutcome segment(CameraHistory camera, byte[] image, OptionalLong captureNanos);

    @Override
    void close();
}
