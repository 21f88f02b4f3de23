package dev.saccade.engine.internal.state;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.detail.DetailState;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.PreviousFrame;
import java.util.Optional;
import java.util.OptionalLong;

/** The part of a camera's history that is valid for only one model and one frame size. */
public final class TemporalState {
    /**
     * A camera whose view has been still for this many frames has had a refresh or two, and becomes dormant: its ages
     * return to 0 and stop growing.
     */
    public static final int MAX_STILL_FRAMES = 2 * Belief.MAX_AGE - 1;

    private final String modelId;
    private final Size source;
    private final Belief belief;
    private final PreviousFrame previousFrame;
    private final ProbeState probes = new ProbeState();
    private short[] superpixelCentres = new short[0];
    private Optional<AccumulatedFlow> sinceProbe = Optional.empty();
    private Optional<DetailState> detail = Optional.empty();
    private Optional<LabelRuns> mask = Optional.empty();
    private int stillFrames;
    private OptionalLong captureNanos = OptionalLong.empty();

    /** Starts with an empty belief. */
    public TemporalState(String modelId, Size source, Size grid) {
        this.modelId = modelId;
        this.source = source;
        belief = Belief.empty(grid);
        previousFrame = PreviousFrame.black(grid);
    }

    boolean isFor(String otherModelId, Size otherSource, Size grid) {
        return modelId.equals(otherModelId)
                && source.equals(otherSource)
                && belief.size().equals(grid);
    }

    boolean hasOnlyClassesBelow(int classes) {
        return belief.hasOnlyClassesBelow(classes)
                && detail.stream().allMatch(present -> present.hasOnlyClassesBelow(classes));
    }

    /** The model whose observations the belief holds. */
    public String modelId() {
        return modelId;
    }

    /** The size of the camera's frames. */
    public Size source() {
        return source;
    }

    /** The class probabilities as of the last frame. */
    public Belief belief() {
        return belief;
    }

    /** The last frame, for the optical flow. */
    public PreviousFrame previousFrame() {
        return previousFrame;
    }

    /** The camera's use of the network. */
    public ProbeState probes() {
        return probes;
    }

    /** What finer probes have seen of this scene; empty if the camera has no detail. */
    public Optional<DetailState> detail() {
        return detail;
    }

    /** Replaces the detail. */
    public void setDetail(Optional<DetailState> value) {
        detail = value;
    }

    /** Hands over the last mask, if it was drawn from the belief alone and has been kept. It is not stored. */
    public Optional<LabelRuns> takeMask() {
        Optional<LabelRuns> taken = mask;
        mask = Optional.empty();
        return taken;
    }

    /** Keeps a mask that shows the belief as it now is, so that the next frame need draw only what changes. */
    public void keepMask(LabelRuns value) {
        mask = Optional.of(value);
    }

    /** Where the last frame's superpixels were, for the next to start from; empty at first. */
    public short[] superpixelCentres() {
        return superpixelCentres;
    }

    /** Replaces the superpixels' centres. */
    public void setSuperpixelCentres(short[] centres) {
        superpixelCentres = centres;
    }

    /** The flow since the frame of a probe whose observation is still to come. */
    public Optional<AccumulatedFlow> flowSinceProbe() {
        return sinceProbe;
    }

    /** Starts that flow at the current frame, which has this number and these changed tiles. */
    public void followFlowFrom(long frame, ChangedTiles changed) {
        sinceProbe = Optional.of(new AccumulatedFlow(belief.size(), frame, changed));
    }

    /** Ends that flow, and returns it if it began at this frame. */
    public Optional<AccumulatedFlow> takeFlowSince(long frame) {
        Optional<AccumulatedFlow> flow = sinceProbe.filter(since -> since.frame() == frame);
        sinceProbe = Optional.empty();
        return flow;
    }

    /** Drops all evidence, and any that is still to come. */
    public void startScene() {
        belief.clear();
        detail = Optional.empty();
        countChangedFrame();
        probes.cancelPending();
        sinceProbe = Optional.empty();
    }

    /** Counts a frame in which something changed. */
    public void countChangedFrame() {
        stillFrames = 0;
        belief.advanceAge();
    }

    /** Counts a frame in which nothing changed. */
    public void countStillFrame() {
        if (isDormant()) {
            return;
        }
        stillFrames++;
        if (isDormant()) {
            belief.setAllAges(0);
        } else {
            belief.advanceAge();
        }
    }

    /** Whether the view has been still for {@link #MAX_STILL_FRAMES}. */
    public boolean isDormant() {
        return stillFrames >= MAX_STILL_FRAMES;
    }

    /** Makes the next probe a refresh, and counts still frames from 0 again. */
    public void wakeWithRefresh() {
        stillFrames = 0;
        belief.setAllAges(Belief.MAX_AGE);
    }

    /** The frames since anything changed, up to {@link #MAX_STILL_FRAMES}. */
    public int stillFrames() {
        return stillFrames;
    }

    /** Restores that count. */
    public void setStillFrames(int frames) {
        stillFrames = frames;
    }

    /** When the last frame was captured, if it said. */
    public OptionalLong captureNanos() {
        return captureNanos;
    }

    /**
     * Notes a new frame's capture time, and returns the seconds since the last; 0 if either is unknown, and negative
     * if time ran backwards.
     */
    public double advanceTo(OptionalLong frameNanos) {
        OptionalLong lastNanos = captureNanos;
        captureNanos = frameNanos;
        return lastNanos.isPresent() && frameNanos.isPresent()
                ? (frameNanos.getAsLong() - lastNanos.getAsLong()) / 1e9
                : 0;
    }
}
