package dev.saccade.engine.internal.motion;

/**
 * The motion from the previous frame to the current one. It refers to the estimator's workspace, and is valid until the
 * next estimate.
 *
 * @param flow on the belief's grid, refined at class boundaries
 * @param coarse the flow before refinement, on a grid half as fine
 * @param residual the photometric error of {@code coarse}
 * @param boundaryTiles where {@code flow} was refined
 * @param changed where the frame has changed; elsewhere both flows are zero
 */
public record Motion(
        Flow flow, Flow coarse, FlowResidual residual, BoundaryTiles boundaryTiles, ChangedTiles changed) {}
