package dev.saccade.engine.internal.state;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import java.util.Optional;
import java.util.SplittableRandom;

/** All that the core keeps for one camera. One thread uses it at a time. */
public final class CameraHistory {
    private final long seed;
    private long frames;
    private Optional<Track> track;
    /** Stored class ids can be checked only once the model is known. */
    private boolean unchecked = true;

    /** A camera with no history. Its name seeds its randomness. */
    public CameraHistory(String camera) {
        this(camera.hashCode(), 0, Optional.empty());
    }

    /** A camera that continues from stored values. */
    public CameraHistory(long seed, long frames, Optional<Track> track) {
        this.seed = seed;
        this.frames = frames;
        this.track = track;
    }

    /** The camera's track, which is started anew if it was made for another model or size, or was restored damaged. */
    public Track trackFor(ModelInfo model, Size source, Size grid) {
        int classes = model.classes().size();
        if (track.isEmpty()
                || !track.get().isFor(model.id(), source, grid)
                || (unchecked && !track.get().belief().hasOnlyClassesBelow(classes))) {
            dropTrack();
            track = Optional.of(new Track(model.id(), source, grid));
        }
        unchecked = false;
        track.get().hints().removeClassesFrom(classes);
        return track.get();
    }

    /** Empty until the camera's first frame has been segmented. */
    public Optional<Track> track() {
        return track;
    }

    /** Forgets the track, and cancels its background probe. */
    public void dropTrack() {
        track.ifPresent(old -> old.probes().cancelPending());
        track = Optional.empty();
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
