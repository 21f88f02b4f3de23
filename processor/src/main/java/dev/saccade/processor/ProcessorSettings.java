package dev.saccade.processor;

import dev.saccade.engine.probe.Budget;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * What the processor does with each camera.
 *
 * @param budgets for the cameras that do not take the usual one
 * @param skipUnmarked whether a frame with no {@code live} header may be passed over for a newer one
 * @param forgetAfter how long a silent camera's state is kept
 * @param tracing whether to publish a trace just now
 */
public record ProcessorSettings(
        Budget budget,
        Map<String, Budget> budgets,
        boolean skipUnmarked,
        Duration forgetAfter,
        BooleanSupplier tracing) {

    Budget budgetOf(String camera) {
        return budgets.getOrDefault(camera, budget);
    }
}
