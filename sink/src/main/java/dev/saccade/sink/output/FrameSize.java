package dev.saccade.sink.output;

/** A size in pixels. */
public record FrameSize(int width, int height) {
    /** This size, scaled down in proportion if a side is longer than {@code maxSide}. */
    public FrameSize within(int maxSide) {
        double scale = Math.min(1, (double) maxSide / Math.max(width, height));
        return new FrameSize(
                (int) Math.max(1, Math.round(scale * width)), (int) Math.max(1, Math.round(scale * height)));
    }
}
