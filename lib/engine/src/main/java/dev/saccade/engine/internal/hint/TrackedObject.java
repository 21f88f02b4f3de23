package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.Flow;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * An object that was clicked, as a region with its appearance. In each frame the region is carried along the motion, its
 * outline is fitted again, and it is compared with what the object looked like. If it no longer does, the object is
 * lost.
 */
final class TrackedObject {
    /** A frame shows an object that has not moved if it shows this much of its template. */
    private static final float TEMPLATE_MATCH = 0.85f;

    /** An object has moved, and its template is dropped, once less than this much of it looks as the template does. */
    private static final float MIN_TEMPLATE_OVERLAP = 0.7f;

    /** It gets a new one after this many frames in a row in which it has not moved, and this much of it has not changed. */
    private static final int MIN_RESTING_FRAMES = 5;

    private static final float RESTING_MATCH = 0.9f;

    /** In cells a frame. A skipped frame or two may triple an object's speed; a change beyond that and this is a jump. */
    private static final float MAX_ACCELERATION = 5;

    /** A change of speed under this many times the object's side, in a frame, is never a jump. */
    private static final float MIN_JUMP_SIDES = 0.5f;

    /** A speed over this many times its side always is. */
    private static final float MAX_SPEED_SIDES = 1.5f;

    /**
     * An object that moves by less than this fraction of its side in a frame is also known again by this correlation.
     * Similar cars on a highway reached 0.89, so it will not do where another is likely to have come.
     */
    private static final float SLOW_SIDES = 0.05f;

    private static final float MIN_CORRELATION = 0.85f;

    /** How long an object that has not moved may be out of sight. */
    private static final int MAX_HIDDEN_FRAMES = 150;

    /** In levels: the error up to which a motion is trusted to have carried a cell. */
    private static final float MAX_FLOW_ERROR = 13;

    /** In levels: the error at which a motion counts half. */
    private static final float HALF_TRUST_ERROR = 9;

    /**
     * A cell's log-odds if the flow, or the object's shift, brings it from inside or outside the last region; and if it
     * looks as in the template. What the flow brings from outside is seldom the object, whatever it looks like. These come
     * from the same search as {@link FitWeights}.
     */
    private static final float FLOW_INSIDE = 0.55f;

    private static final float FLOW_OUTSIDE = -2;
    private static final float SHIFT_INSIDE = 0.35f;
    private static final float SHIFT_OUTSIDE = -0.2f;
    private static final float UNCHANGED = 1;
    private static final float NEVER = -100;

    /** In cells: how far the object is looked for, beyond where its last speed would take it. */
    private static final int REACH = 12;

    /** An object is lost when it has shrunk to this fraction of its largest recent area. */
    private static final float MIN_AREA_FRACTION = 0.05f;

    /** The same for one that is at rest. What stays behind of an object that moved is seldom the object. */
    private static final float MIN_RESTING_AREA_FRACTION = 0.22f;

    /** The same for a single frame's shrinking, as when a smaller object has come in its place. */
    private static final float MIN_KEPT_FRACTION = 0.25f;

    /** The factor by which that largest area shrinks in each frame, since an object may be going away. */
    private static final float PEAK_DECAY = 0.997f;

    /**
     * How much of each frame's appearance is learned: for fitting the outline, and for noticing a loss. Classes are always
     * learned slowly, or the object would take in a wall of its own colour.
     */
    private static final float RECENT_RATE = 0.2f;

    private static final float LASTING_RATE = 0.05f;

    /** Empty while the object is hidden. */
    private Region region;

    private Appearance recent;
    private Appearance lasting;
    private Template template;
    private Background background = Background.UNKNOWN;
    private Shift velocity;

    /** The motion that was left over when the region was last moved by whole cells. */
    private Shift remainder = Shift.NONE;

    /** How far the camera has turned while the object was hidden. */
    private Shift cameraDrift = Shift.NONE;

    private ShareInView inView = ShareInView.WHOLE;

    private float peakArea;
    private int hiddenFrames;
    private int restingFrames;

    private int work;

    private TrackedObject(Region region, Appearance appearance, Template template, Shift velocity) {
        this.region = region;
        this.template = template;
        this.velocity = velocity;
        recent = appearance;
        lasting = appearance;
        peakArea = region.area();
    }

    /** The object at a cell of a pair's frame, whose neighbour is the next frame. */
    static TrackedObject at(FramePair pair, int x, int y) {
        LabelledFrame frame = pair.frame();
        Region region = new ObjectSelector(pair, x, y).select();
        Shift velocity = Shift.of(pair, region, Shift.NONE).reversed();
        Region around = Region.of(
                Region.widen(region.bounds(), REACH, pair.grid()), (column, row) -> !region.contains(column, row));
        Shift behind = Shift.of(pair, around, Shift.NONE).reversed();
        // An object that is too fast for the flow seems to be at rest too, but does not match.
        boolean atRest = isAtRest(velocity, behind) && looksTheSame(pair, region, velocity.reversed());
        TrackedObject object = new TrackedObject(
                region, Appearance.of(frame, region), atRest ? Template.of(frame, region) : Template.NONE, velocity);
        object.learnBackground(frame, behind);
        return object;
    }

    /** A fixed camera may shake, which moves an object and its surroundings alike. */
    private static boolean isAtRest(Shift own, Shift surroundings) {
        return own.distanceTo(surroundings) < OutlineFitter.MIN_MOTION && own.length() <= Template.MAX_SHAKE;
    }

    /**
     * Moves on to a pair's frame from its neighbour, and says whether the object is still known.
     *
     * @param mayBeReplaced whether so much has happened between the two that a similar object may have taken its place
     */
    boolean follow(FramePair pair, boolean mayBeReplaced) {
        LabelledFrame frame = pair.frame();
        Template.Match match = template.find(frame);
        // Matching a cell takes about a quarter of the time of fitting one.
        work += template.colours().region().area() / 4;
        if (match.fraction() >= TEMPLATE_MATCH && !match.region().isEmpty()) {
            region = match.region();
            template = template.adaptedTo(frame, match);
            velocity = Shift.NONE;
            hiddenFrames = 0;
            cameraDrift = Shift.NONE;
            inView = ShareInView.WHOLE;
            return true;
        }
        if (!region.isEmpty() && refit(pair, match.region(), mayBeReplaced)) {
            if (region.count(match.region()::contains) < MIN_TEMPLATE_OVERLAP * region.area()) {
                template = Template.NONE;
            }
            if (restingFrames >= MIN_RESTING_FRAMES && !template.exists()) {
                template = Template.of(frame, region);
            }
            return true;
        }
        region = Region.EMPTY;
        if (!template.exists()) {
            return false;
        }
        // Once the camera has turned away, something else comes to the template's place.
        cameraDrift = cameraDrift.plus(Shift.ofCamera(pair));
        return ++hiddenFrames <= MAX_HIDDEN_FRAMES && cameraDrift.length() <= Template.MAX_SHAKE;
    }

    /** {@code unchanged} holds the cells that look as they do in the template. */
    private boolean refit(FramePair pair, Region unchanged, boolean mayBeReplaced) {
        Region last = region;
        Flow flow = pair.flow();
        int width = pair.grid().width();
        Box reach = Region.widen(last.bounds(), REACH + (int) (1.5f * velocity.length()), pair.grid());
        Region warped = Region.of(
                reach,
                (x, y) -> last.contains(
                        Math.round(x + flow.x()[y * width + x] + remainder.x()),
                        Math.round(y + flow.y()[y * width + x] + remainder.y())));
        Region trusted = warped.where((x, y) -> pair.errorAlongFlow(x, y) < MAX_FLOW_ERROR);
        Shift shift = Shift.of(pair, trusted, velocity);
        Shift whole = shift.plus(remainder).rounded();
        Region moved = last.before(whole, pair.grid());
        Region expected = Region.of(reach, (x, y) -> moved.contains(x, y) || trusted.contains(x, y));
        inView = inView.afterExit(last, moved);
        if (moved.isEmpty() || ((mayBeReplaced || isJump(shift)) && !isRecognised(pair, moved, shift))) {
            return false;
        }
        OutlineFitter fitter = new OutlineFitter(pair, FitWeights.FOLLOWING, expected, shift);
        work += fitter.work();
        region = fitter.fit(recent, (x, y) -> {
            // On its way out it takes in nothing new, or it would pass from each parked car to the next.
            if (inView.isLeaving() && !warped.contains(x, y) && flow.origin(x, y) >= 0) {
                return NEVER;
            }
            float byFlow = (warped.contains(x, y) ? FLOW_INSIDE : FLOW_OUTSIDE) * trust(pair.errorAlongFlow(x, y));
            float byShift = moved.contains(x, y) ? SHIFT_INSIDE * (1 + trust(pair.error(x, y, shift))) : SHIFT_OUTSIDE;
            return byFlow + byShift + (unchanged.contains(x, y) ? UNCHANGED : background.logOdds(pair.frame(), x, y));
        });
        velocity = shift;
        remainder = shift.plus(remainder).plus(whole.reversed());
        peakArea = Math.max(PEAK_DECAY * peakArea, region.area());
        float minFraction =
                shift.length() < OutlineFitter.MIN_MOTION / 3 ? MIN_RESTING_AREA_FRACTION : MIN_AREA_FRACTION;
        Appearance now = Appearance.of(pair.frame(), region);
        if (region.area() < Math.max(minFraction * peakArea, MIN_KEPT_FRACTION * moved.area())
                || inView.hasLeft(region, peakArea, pair.grid())
                || !now.resembles(lasting)) {
            return false;
        }
        inView = inView.afterEntry(region, whole, pair.grid());
        recent = recent.towards(now, RECENT_RATE, LASTING_RATE);
        lasting = lasting.towards(now, LASTING_RATE, LASTING_RATE);
        learnBackground(pair.frame(), fitter.surroundingShift());
        boolean rests = isAtRest(shift, fitter.surroundingShift()) && trusted.area() >= RESTING_MATCH * last.area();
        restingFrames = rests ? restingFrames + 1 : 0;
        return true;
    }

    private boolean isJump(Shift shift) {
        float allowed = Math.max(MAX_ACCELERATION + 2 * velocity.length(), MIN_JUMP_SIDES * region.side());
        return shift.distanceTo(velocity) > allowed || shift.length() > MAX_SPEED_SIDES * region.side();
    }

    /** After a gap or a jump. What was at rest, as at a gate, may have been replaced in the very same place. */
    private boolean isRecognised(FramePair pair, Region moved, Shift shift) {
        boolean movesSlowly = !template.exists() && velocity.length() < SLOW_SIDES * region.side();
        return looksTheSame(pair, moved, shift) || (movesSlowly && pair.correlationAlongFlow(moved) >= MIN_CORRELATION);
    }

    /** Whether a region matches the neighbouring frame cell by cell, as a look-alike in the object's place would not. */
    private static boolean looksTheSame(FramePair pair, Region cells, Shift shift) {
        int same = cells.count((x, y) ->
                pair.error(x, y, shift) <= Template.MAX_DISTANCE || pair.errorAlongFlow(x, y) < MAX_FLOW_ERROR);
        return !cells.isEmpty() && same >= TEMPLATE_MATCH * cells.area();
    }

    private static float trust(float error) {
        return 1 / (1 + error * error / (HALF_TRUST_ERROR * HALF_TRUST_ERROR));
    }

    private void learnBackground(LabelledFrame frame, Shift surroundings) {
        background = surroundings.length() < 2 * OutlineFitter.MIN_MOTION
                ? background.after(frame, region, REACH + (int) (2 * velocity.length()))
                : Background.UNKNOWN;
    }

    /** Takes the colours again, after the object has been followed through the history's blurred pictures. */
    void sharpen(LabelledFrame frame) {
        if (template.exists() && !region.isEmpty()) {
            template = Template.of(frame, region);
        }
        background = Background.UNKNOWN;
    }

    /** Whether it is on its way out of the frame. */
    boolean isLeaving() {
        return inView.isLeaving();
    }

    Region region() {
        return region;
    }

    /** The offset to the object's place in the previous frame. */
    Shift velocity() {
        return velocity;
    }

    /** The cells that have been looked at since the last call. */
    int takeWork() {
        int taken = work;
        work = 0;
        return taken;
    }

    void write(DataOutput out) throws IOException {
        region.write(out);
        recent.write(out);
        template.colours().write(out);
        velocity.write(out);
        lasting.write(out);
        background.seen().write(out);
        remainder.write(out);
        cameraDrift.write(out);
        out.writeFloat(inView.fraction());
        out.writeFloat(peakArea);
        out.writeInt(hiddenFrames);
        out.writeInt(restingFrames);
    }

    static TrackedObject read(ByteBuffer in, Size grid) {
        TrackedObject object = new TrackedObject(
                Region.read(in, grid), Appearance.read(in), new Template(RegionColours.read(in, grid)), Shift.read(in));
        object.lasting = Appearance.read(in);
        object.background = new Background(RegionColours.read(in, grid));
        object.remainder = Shift.read(in);
        object.cameraDrift = Shift.read(in);
        object.inView = new ShareInView(in.getFloat());
        object.peakArea = in.getFloat();
        object.hiddenFrames = in.getInt();
        object.restingFrames = in.getInt();
        return object;
    }
}
