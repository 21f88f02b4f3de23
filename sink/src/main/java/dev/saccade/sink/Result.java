package dev.saccade.sink;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Timings;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What became of one frame, gathered from the topics. A supplier fetches when first asked, gives nothing if its
 * record was not published or is gone, and may be asked only while the result is being accepted.
 *
 * @param json the timings record as it was published
 * @param topicId of the frames topic, since offsets start again in a new one
 * @param mask null unless the frame was segmented and its mask is still on the topic
 * @param image the frame's file, with 8-bit samples as the model saw them
 * @param classes null if the frame has no mask, or its model's classes are no longer published
 * @param reason why it was rejected, if it was
 */
public record Result(
        Timings timings,
        byte[] json,
        FrameHeaders headers,
        long publishedMs,
        String topicId,
        byte @Nullable [] mask,
        Supplier<Optional<byte[]>> image,
        Supplier<Optional<byte[]>> confidence,
        Supplier<Optional<byte[]>> trace,
        @Nullable ClassList classes,
        @Nullable String reason) {}
