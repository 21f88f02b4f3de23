package dev.saccade.engine.internal.cost;

import dev.saccade.engine.probe.Stage;
import java.util.Map;

/**
 * The work that one frame did and the time that it took, for the {@link CostModel} to learn from.
 *
 * @param stagesMs without the time of fine probes and of the mask's own polish, which take only what is left over
 * @param totalMs with it
 * @param polishedCells those of its observations that were polished on the frame's own thread
 */
public record FrameCosts(Map<Stage, Double> stagesMs, double totalMs, int fusedCells, int polishedCells) {
    double ms(Stage... stages) {
        double sum = 0;
        for (Stage stage : stages) {
            sum += stagesMs.getOrDefault(stage, 0.0);
        }
        return sum;
    }
}
