package dev.saccade.sink.viewer;

import dev.saccade.protocol.HintRecord;
import java.util.function.Consumer;

/** Takes the corrections that people make in the viewer to whatever segments the frames. Any thread may call it. */
public interface HintSender extends AutoCloseable {
    /** Starts to send a hint to the partition of the camera's frames. If that fails, now or later, it says why. */
    void send(String camera, int partition, HintRecord hint, Consumer<String> onFailure);

    @Override
    default void close() {}
}
