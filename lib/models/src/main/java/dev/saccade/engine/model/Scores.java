package dev.saccade.engine.model;

import dev.saccade.engine.image.Size;

/**
 * A network's output for one region.
 *
 * @param size the output's resolution, which need not be the input's
 * @param classes the number of the model's classes
 * @param values for {@link Kind#IDS}, one class id a pixel; otherwise one plane for each class. Planes run row by row,
 *     and the array may be longer than they need
 */
public record Scores(Kind kind, Size size, int classes, float[] values) {
    /** What the values are. */
    public enum Kind {
        LOGITS,
        PROBABILITIES,
        IDS
    }

    /** Refuses too few values, and ids that are not those of classes. */
    public Scores {
        long needed = (long) size.area() * (kind == Kind.IDS ? 1 : classes);
        if (size.width() < 1 || size.height() < 1 || values.length < needed) {
            throw new ModelException("the model's output of " + size + " and " + classes + " classes needs " + needed
                    + " values, but has " + values.length);
        }
        for (int at = 0; kind == Kind.IDS && at < needed; at++) {
            float id = values[at];
            if (!(id >= 0 && id < classes && id == (int) id)) {
                throw new ModelException("the model's one output channel holds " + id
                        + ", which is not the id of one of its " + classes + " classes");
            }
        }
    }
}
