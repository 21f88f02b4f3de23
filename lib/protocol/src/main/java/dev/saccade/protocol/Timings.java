package dev.saccade.protocol;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What became of one record of the frames topic.
 *
 * @param budget as it was given
 * @param budgetMs the frame's deadline; null if it had none
 * @param totalMs from frame in to mask out
 * @param videoDecodeMs the time that decoding this record's video packet took, which is not part of {@code totalMs}
 * @param latencyMs since the frame was published
 * @param observed the pixels put through the network, as a share of a whole-frame run's; detail may take it above 1
 * @param samples Perturb-and-MAP samples drawn
 * @param polishSteps PROX-LP's conditional-gradient steps
 * @param file the frame's {@code file} header, if it has one
 * @param hints the camera's hints that are in force, and those that have finished since its last mask
 * @param damaged whether its mask is of a picture that was made from video with a loss
 */
public record Timings(
        String camera,
        long frame,
        Status status,
        int sourcePartition,
        long sourceOffset,
        String budget,
        @Nullable Double budgetMs,
        double totalMs,
        double videoDecodeMs,
        double latencyMs,
        double observed,
        int samples,
        int polishSteps,
        Map<String, Double> stagesMs,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String file,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<HintResult> hints,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean damaged) {
    /** A record without hints has no such field, and another program's may lack more. */
    public Timings {
        budget = budget == null ? "" : budget;
        stagesMs = stagesMs == null ? Map.of() : stagesMs;
        hints = hints == null ? List.of() : List.copyOf(hints);
    }

    /** Whether the frame took longer than its deadline. */
    @JsonIgnore
    public boolean isLate() {
        return budgetMs != null && totalMs > budgetMs;
    }

    /** A record's fate. */
    public enum Status {
        /** It has a mask. */
        SEGMENTED,
        /** A newer frame of the same live camera took its place. */
        SKIPPED,
        /** It is a video packet for which no mask was asked, and was published only because other frames need it. */
        OMITTED,
        /** The rejects topic says why it was refused. */
        REJECTED
    }
}
