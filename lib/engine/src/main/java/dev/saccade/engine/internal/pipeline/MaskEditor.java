package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.state.TemporalState;

/** Changes one camera's masks, as people's corrections do. It never changes the belief. */
public interface MaskEditor {
    /** Leaves every mask as the network gave it. */
    MaskEditor NONE = new MaskEditor() {
        @Override
        public void startFrame(TemporalState last) {}

        @Override
        public boolean finishFrame(TemporalState state, Transition transition, boolean observed) {
            return false;
        }

        @Override
        public boolean hasEdits() {
            return false;
        }

        @Override
        public void edit(ProbabilityMap map) {}
    };

    /** Sees the camera's state while that still shows the last frame. */
    void startFrame(TemporalState last);

    /**
     * Sees the state once the frame's observations have been fused.
     *
     * @param observed whether there were any
     * @return whether it took time that later frames will not, so that this frame's says nothing of theirs
     */
    boolean finishFrame(TemporalState state, Transition transition, boolean observed);

    /** Whether {@link #edit} may change anything in this frame. */
    boolean hasEdits();

    /** Changes, in place, the probabilities from which the mask is drawn. */
    void edit(ProbabilityMap map);
}
