package dev.saccade.engine.internal.state;

import dev.saccade.engine.internal.detail.Zones;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.model.ModelInfo;
import java.util.Optional;
import java.util.SplittableRandom;

/** All that the core keeps for one camera. One thread uses it at a time. */
public final class CameraHistory {
    private final long seed;
    private long frames;
    private Optional<TemporalState> temporal;
    private Optional<Boolean> wantsDetail = Optional.empty();
    private Zones zones = Zones.NONE;
    /** Stored class ids can be checked only once the model is known. */
    private boolean unchecked = true;

    /** A camera with no history. Its name seeds its randomness. */
    public CameraHistory(String camera) {
        this(camera.hashCode(), 0, Optional.empty());
    }

    /** A camera that continues from stored values. */
    public CameraHistory(long seed, long frames, Optional<TemporalState> temporal) {
        this.seed = seed;
        this.frames = frames;
        this.temporal = temporal;
    }

    /**
     * The camera's temporal state, which is started anew if it was made for another model or size, or was restored
     * damaged.
     */
    public TemporalState temporalStateFor(ModelInfo model, Grid grid) {
        int classes = model.classes().size();
        if (temporal.isEmpty()
                || !temporal.get().isFor(model.id(), grid.source(), grid.size())
                || (unchecked && !temporal.get().hasOnlyClassesBelow(classes))) {
            dropTemporalState();
            temporal = Optional.of(new TemporalState(model.id(), grid.source(), grid.size()));
        }
        unchecked = false;
        return temporal.get();
    }

    /** Empty until the camera's first frame has been segmented. */
    public Optional<TemporalState> temporalState() {
        return temporal;
    }

    /** Forgets the temporal state, and cancels its background probe. */
    public void dropTemporalState() {
        temporal.ifPresent(old -> old.probes().cancelPending());
        temporal = Optional.empty();
    }

    /** Whether the camera is to have detail; empty if the settings decide. It is not stored. */
    public Optional<Boolean> wantsDetail() {
        return wantsDetail;
    }

    /** Overrides the settings. */
    public void setWantsDetail(boolean on) {
        wantsDetail = Optional.of(on);
    }

    /** Where detail matters most. They are not stored. */
    public Zones zones() {
        return zones;
    }

    /** Replaces the zones. */
    public void setZones(Zones value) {
        zones = value;
    }

    /** Counts a frame, and returns its random numbers, which depend only on the seed and the count. */
    public SplittableRandom nextFrame() {
        return new SplittableRandom((seed << 32) + frames++);
    }

    /** The seed of the camera's randomness. */
    public long seed() {
        return seed;
    }

    /** The number of frames segmented. */
    public long frames() {
        return frames;
    }
}
