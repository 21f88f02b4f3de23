package dev.saccade.processor;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The offset of each camera's newest frame that has been fetched from the frames topic. From it a processor, which
 * sees one record at a time, can tell that a later frame is waiting, without trusting any clock.
 */
final class NewestFrames {
    private final Map<CameraKey, Long> offsets = new ConcurrentHashMap<>();

    private record CameraKey(int partition, ByteBuffer key) {
        static CameraKey of(int partition, byte @Nullable [] key) {
            return new CameraKey(partition, ByteBuffer.wrap(key == null ? new byte[0] : key));
        }
    }

    void fetched(int partition, byte @Nullable [] key, long offset) {
        offsets.merge(CameraKey.of(partition, key), offset, Math::max);
    }

    /** Whether a later frame of the camera is waiting. Asking about its newest forgets the camera. */
    boolean hasSuccessor(int partition, byte @Nullable [] key, long offset) {
        return offsets.computeIfPresent(
                        CameraKey.of(partition, key), (camera, newest) -> newest > offset ? newest : null)
                != null;
    }

    /** Forgets the cameras of a partition that has gone to another processor. */
    void forget(int partition) {
        offsets.keySet().removeIf(camera -> camera.partition() == partition);
    }
}
