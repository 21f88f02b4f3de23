package dev.saccade.compare;

import dev.saccade.protocol.ClassList;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One mask of a run, in a folder or on a topic.
 *
 * @param sourceTopicId of the topic that its frame is on; null if that is not known
 * @param replayed whether a replay made it, in which case its source is the original record
 * @param captureNs null if it is not known, as are {@code file} and {@code classes}
 * @param png reads the mask; nothing if it has been deleted since
 * @param picture makes a JPEG file of its frame, if that can be had. It is slow
 */
public record StoredMask(
        String camera,
        long frame,
        @Nullable String sourceTopicId,
        int sourcePartition,
        long sourceOffset,
        boolean replayed,
        @Nullable Long captureNs,
        @Nullable String file,
        @Nullable ClassList classes,
        Supplier<Optional<byte[]>> png,
        Supplier<Optional<byte[]>> picture) {}
