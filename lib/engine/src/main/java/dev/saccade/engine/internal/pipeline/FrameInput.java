package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.budget.BudgetPolicy;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.state.CameraHistory;
import java.util.OptionalLong;

/**
 * A frame as it enters the core.
 *
 * @param pixels already at the working size
 * @param captureNanos when the camera took it, if that is known
 * @param stopwatch started when the frame came in
 */
public record FrameInput(
        WorkingFrame pixels,
        OptionalLong captureNanos,
        CameraHistory camera,
        BudgetPolicy policy,
        Stopwatch stopwatch) {}
