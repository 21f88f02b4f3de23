package dev.saccade.engine;

import dev.saccade.engine.belief.Belief;
import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.hint.Hints;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Afterimage;
import dev.saccade.engine.probe.Attention;
import dev.saccade.engine.probe.Ledger;
import dev.saccade.media.BitDepth;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** What one camera carries from frame to frame. It may move between segmenters and threads, one at a time. */
public final class CameraState implements Attention.Memory {
    private final long seed;
    private final BitDepth bitDepth;
    private long frames;
    private @Nullable Track track;
    private short[] centres = new short[0];

    /** The part that holds for one model and one frame size. */
    record Track(String model, Size source, Belief belief, Afterimage last, Ledger ledger, Hints hints) {}

    /** Starts a camera with no history. Its name seeds its randomness. */
    public CameraState(String camera) {
        this(camera.hashCode(), 0, new BitDepth(), null, new short[0]);
    }

    CameraState(long seed, long frames, BitDepth bitDepth, @Nullable Track track, short[] centres) {
        this.seed = seed;
        this.frames = frames;
        this.bitDepth = bitDepth;
        this.track = track;
        this.centres = centres;
    }

    /** Restores a state from {@link #toBytes}, or throws {@link IllegalArgumentException} saying why it cannot. */
    public static CameraState fromBytes(ByteBuffer bytes) {
        return StateFormat.read(bytes);
    }

    /**
     * All that is needed to continue exactly, bar a background probe that is still out, and the motion that
     * brings a hint about an earlier frame up to date.
     *
     * @param room how many bytes to leave free at the start, for the caller's own
     */
    public byte[] toBytes(int room) {
        return StateFormat.write(this, room);
    }

    /** How many bits the camera's 16-bit frames have used so far. */
    public BitDepth bitDepth() {
        return bitDepth;
    }

    /** Takes a person's hint on the frame that was segmented this many frames ago; 0 is the last. */
    public void addHint(Hint hint, int framesAgo) {
        if (track == null) {
            throw new IllegalArgumentException("the camera has no frame for the hint to be about");
        }
        track.hints().add(hint, framesAgo);
    }

    /** Undoes a hint, if it is still in force. */
    public void undoHint(String id) {
        if (track != null) {
            track.hints().remove(id);
        }
    }

    /** The track for a model and a size, which is new if either has changed. */
    Track track(String model, Size source, Size grid) {
        if (track == null
                || !track.model().equals(model)
                || !track.source().equals(source)
                || !track.belief().size().equals(grid)) {
            if (track != null) {
                track.ledger().dropPending();
            }
            track = new Track(
                    model, source, Belief.blank(grid), Afterimage.blank(grid), new Ledger(0), new Hints(grid));
            centres = new short[0];
        }
        return track;
    }

    @Nullable
    Track track() {
        return track;
    }

    /** Counts a frame, and returns its randomness. */
    SplittableRandom nextFrame() {
        return new SplittableRandom((seed << 32) + frames++);
    }

    long seed() {
        return seed;
    }

    long frames() {
        return frames;
    }

    @Override
    public List<Hint> hints() {
        return track == null ? List.of() : track.hints().active();
    }

    @Override
    public short[] centres() {
        return centres;
    }

    @Override
    public void setCentres(short[] moved) {
        centres = moved;
    }
}
