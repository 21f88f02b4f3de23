package dev.saccade.processor;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The newest fetched offset of each camera. A processor cannot look ahead, and clocks cannot be trusted; this can. */
final class NewestFrames {
    private final Map<Camera, Long> offsets = new ConcurrentHashMap<>();

    private record Camera(int partition, ByteBuffer key) {
        static Camera of(int partition, byte @Nullable [] key) {
            return new Camera(partition, ByteBuffer.wrap(key == null ? new byte[0] : key));
        }
    }

    void fetched(int partition, byte @Nullable [] key, long offset) {
        offsets.merge(Camera.of(partition, key), offset, Math::max);
    }

    /** Whether a later frame of the camera is waiting. Asking about its newest forgets the camera. */
    boolean hasSuccessor(int partition, byte @Nullable [] key, long offset) {
        return offsets.computeIfPresent(Camera.of(partition, key), (camera, newest) -> newest > offset ? newest : null)
                != null;
    }
}
