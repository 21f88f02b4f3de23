package dev.saccade.engine.internal.cost;

import dev.saccade.engine.probe.Stage;
import java.util.Map;

/**
 * The work that one frame did and the time that it took, for the {@link CostModel} to learn from.
 *
 * @param polishedCells those of its observations that were polished on the frame's own thread
 */
public record FrameCosts(Map<Stage, Double> stagesMs, int fusedCells, int polishedCells) {
    double ms(Stage... stages) {
        double sum = 0;
        for (Stage stage : stages) {
            sum += stagesMs.getOrDefault(stage, 0.0);
        }
        return sum;
    }
}
