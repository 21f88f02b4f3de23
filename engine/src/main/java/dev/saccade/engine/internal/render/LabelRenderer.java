package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyImage;

/** Draws label images of one size. A workspace for one thread. */
public final class LabelRenderer {
    private final GreyImage labels;
    private LabelUpsampler upsampler;

    /** Prepares to draw at {@code size}, usually from {@code grid}. */
    public LabelRenderer(Size grid, Size size) {
        labels = new GreyImage(size, new byte[size.area()]);
        upsampler = new LabelUpsampler(grid, size);
    }

    /** Each pixel's best class. The next call overwrites the image. */
    public GreyImage draw(ScoreGrid scores) {
        if (!upsampler.grid().equals(scores.size())) {
            upsampler = new LabelUpsampler(scores.size(), labels.size());
        }
        upsampler.draw(scores, labels.pixels());
        return labels;
    }
}
