package dev.saccade.processor;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Zone;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Budget;
import java.util.Map;

/**
 * How one camera's frames are segmented and counted.
 *
 * @param segmenters those of its model
 * @param detail whether its model may be shown its own pixels
 * @param zones by name, in the order in which they are to be published
 */
public record CameraProfile(SegmenterPool segmenters, Budget budget, boolean detail, Map<String, Zone> zones) {
    /** Tells a camera's state what the profile says of it, since that is not stored. */
    CameraState applyTo(CameraState state) {
        state.setDetail(detail);
        state.setZones(zones.values());
        return state;
    }

    ModelInfo model() {
        return segmenters.model();
    }

    /** The budget of one frame, since {@code auto} has a deadline only if the frame is live. */
    Budget budgetOf(boolean live) {
        return budget instanceof Budget.Auto ? new Budget.Auto(live) : budget;
    }
}
