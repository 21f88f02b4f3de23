package dev.saccade.sink.output;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What became of one frame. A supplier fetches when it is asked, and gives nothing if its record was not published or
 * is gone. It may be asked only in a call from the sink to an {@link Output}; in a later call than {@link
 * Output#accept}, that is slow.
 *
 * @param json the timings record as it was published
 * @param topicId of the frames topic, since offsets start again in a new one
 * @param partition of the frames topic that the processor read it from
 * @param watermark every frame of its partition below this offset has had its result before this one
 * @param mask null unless the frame was segmented and its mask is still on the topic
 * @param classes null if the frame has no mask, or its model's classes are no longer published
 * @param reason why it was rejected, if it was
 */
public record Result(
        Timings timings,
        byte[] json,
        FrameHeaders headers,
        long publishedMs,
        String topicId,
        int partition,
        long watermark,
        byte @Nullable [] mask,
        Supplier<Optional<FrameImage>> image,
        Supplier<Optional<byte[]>> stats,
        Supplier<Optional<byte[]>> confidence,
        Supplier<Optional<byte[]>> trace,
        @Nullable ClassList classes,
        @Nullable String reason) {
    /** Whether it was rejected with no {@code run} header, as when its headers could not be read. */
    public boolean lacksRun() {
        return timings.status() == Timings.Status.REJECTED && headers.runKey().isEmpty();
    }

    /** Whether its frame has no {@code live} header, and so may be a camera's or a recording's. A replay always ends. */
    boolean isUnmarked() {
        return headers.live() == null && headers.origin() == null;
    }

    /** Whether its source may go on until the disk is full. */
    boolean mayNeverEnd() {
        return headers.fromLiveCamera() || isUnmarked();
    }

    /** This result without its stats and confidence, which it would hold once they had been fetched. */
    public Result forKeeping() {
        return new Result(
                timings,
                json,
                headers,
                publishedMs,
                topicId,
                partition,
                watermark,
                mask,
                image,
                Optional::empty,
                Optional::empty,
                trace,
                classes,
                reason);
    }

    /**
     * The result of a frame that was segmented in this process, with no topics. Its source offset must rise from
     * each of the camera's frames to the next, since an output takes one that does not for a repeat.
     */
    public static Result of(Timings timings, FrameHeaders headers, byte[] image, byte[] mask, ClassList classes) {
        return new Result(
                timings,
                Json.write(timings),
                headers,
                System.currentTimeMillis(),
                "",
                timings.sourcePartition(),
                timings.sourceOffset(),
                mask,
                () -> Optional.of(new FrameImage.File(image)),
                Optional::empty,
                Optional::empty,
                Optional::empty,
                classes,
                null);
    }
}
