package dev.saccade.engine.model;

import dev.saccade.engine.image.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the pipeline needs to know of a model.
 *
 * @param id its name and a digest of all that shapes its answers; a camera's state is good for one id only
 * @param colours one {@code #rrggbb} for each class
 * @param fixedInput the only size it takes, if it takes only one
 * @param multiple what the sides of its input must be multiples of
 * @param mirror whether its classes mean the same in a mirror, as "left lane" does not
 * @param pixels about how many pixels a frame is scaled to
 */
public record ModelInfo(
        String id,
        List<String> classes,
        List<String> colours,
        @Nullable Size fixedInput,
        int multiple,
        boolean mirror,
        int pixels,
        Tuning tuning,
        Calibration calibration) {
    /** The flow needs this much to hold a patch on its coarse grid. */
    private static final int LEAST_SIDE = 64;
    /** A frame only this much larger than asked for is left as it is: scaling would blur it and save little. */
    private static final double TOLERATED = 1.15;

    /** The size at which a frame is worked on. It keeps the frame's shape, and enlarges only a tiny one. */
    public Size workingSize(Size source) {
        double scale = source.area() > TOLERATED * pixels ? Math.sqrt((double) pixels / source.area()) : 1;
        int step = Math.max(4, multiple);
        return new Size(side(source.width() * scale, step), side(source.height() * scale, step));
    }

    private int side(double length, int step) {
        return (int) Math.round(Math.max(LEAST_SIDE, Math.min(length, (double) pixels / LEAST_SIDE)) / step) * step;
    }

    /** The size of the input that shows the network a whole frame as well as it can be shown. */
    public Size wholeInput(Size working) {
        return fixedInput == null ? working : fixedInput;
    }
}
