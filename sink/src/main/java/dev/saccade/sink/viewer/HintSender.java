package dev.saccade.sink.viewer;

import dev.saccade.protocol.HintRecord;

/** Takes the corrections that people make in the viewer to whatever segments the frames. Any thread may call it. */
public interface HintSender extends AutoCloseable {
    /** Returns once the hint has been accepted. The partition is that of the camera's frames. */
    void send(String camera, int partition, HintRecord hint);

    @Override
    default void close() {}
}
