package dev.saccade.engine.internal.hint;

import dev.saccade.engine.internal.motion.Flow;
import java.util.List;

/**
 * The cells and colours of an object that is at rest. With it, a fixed camera's correction keeps
 * its outline, and comes back after something has passed in front of it.
 */
record Template(RegionColours colours) {
    static final Template NONE = new Template(RegionColours.NONE);

    /** In levels: noise and compression stay within it. */
    static final int MAX_DISTANCE = 24;

    /** In cells: how far a fixed camera may shake. */
    static final int MAX_SHAKE = 5;

    private static final List<Shift> SHAKES = Shift.within(MAX_SHAKE);

    private static final int SAMPLES = 200;

    /** A cell that does not match is still kept if most of the cells within this radius do. */
    private static final int SPECK_RADIUS = 2;

    /**
     * What a frame shows of the template.
     *
     * @param fraction of the template's cells that look as they did
     * @param inPlace whether the camera is where it was
     */
    record Match(Region region, float fraction, boolean inPlace) {}

    static Template of(LabelledFrame frame, Region region) {
        return new Template(RegionColours.NONE.updated(frame, region, 0, (x, y) -> false));
    }

    boolean exists() {
        return !colours.region().isEmpty();
    }

    Match find(LabelledFrame frame) {
        Region all = colours.region();
        Shift shake = bestShake(frame);
        Region matching = all.where((x, y) -> distance(frame, x, y, shake) <= MAX_DISTANCE);
        Region visible = all.where((x, y) -> matching.contains(x, y) || isSpeck(matching, x, y));
        return new Match(
                visible.before(shake.reversed(), frame.grid()),
                (float) matching.area() / Math.max(1, all.area()),
                shake.length() == 0);
    }

    private Shift bestShake(LabelledFrame frame) {
        int width = frame.grid().width();
        int[] cells = colours.region().sample(SAMPLES, frame.grid());
        return Shift.best(SHAKES, shake -> {
            // A plain surface matches anywhere, so each cell of shake must gain a tenth of a level.
            float error = 0.1f * shake.length() * cells.length;
            for (int at : cells) {
                error += Math.min(2 * MAX_DISTANCE, distance(frame, at % width, at / width, shake));
            }
            return error;
        });
    }

    private int distance(LabelledFrame frame, int x, int y, Shift shake) {
        int column = Flow.clamp(x + (int) shake.x(), frame.grid().width() - 1);
        int row = Flow.clamp(y + (int) shake.y(), frame.grid().height() - 1);
        return colours.distance(x, y, frame, row * frame.grid().width() + column);
    }

    private boolean isSpeck(Region matching, int x, int y) {
        int balance = 0;
        for (int row = y - SPECK_RADIUS; row <= y + SPECK_RADIUS; row++) {
            for (int column = x - SPECK_RADIUS; column <= x + SPECK_RADIUS; column++) {
                balance += matching.contains(column, row) ? 1 : colours.region().contains(column, row) ? -1 : 0;
            }
        }
        return balance > 0;
    }

    /** The template after a frame, one level nearer to its light. */
    Template adaptedTo(LabelledFrame frame, Match match) {
        return match.inPlace()
                ? new Template(colours.updated(frame, colours.region(), 1, match.region()::contains))
                : this;
    }
}
