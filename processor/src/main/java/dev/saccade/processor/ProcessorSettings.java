package dev.saccade.processor;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.JsonFrames;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/**
 * What the processor does with every camera, whatever its {@link CameraProfile}.
 *
 * @param json how to read frames that are JSON
 * @param skipUnmarked whether a frame with no {@code live} header may be passed over for a newer one
 * @param forgetAfter how long a silent camera's state is kept
 * @param tracing whether to publish a trace just now
 */
public record ProcessorSettings(JsonFrames json, boolean skipUnmarked, Duration forgetAfter, BooleanSupplier tracing) {

    /** Whether a frame may be passed over for a newer one. Otherwise it is part of a recording. */
    boolean isLive(FrameHeaders headers) {
        return Objects.requireNonNullElse(headers.live(), skipUnmarked);
    }
}
