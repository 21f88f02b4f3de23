package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.kernel.Kernels;
import dev.saccade.engine.internal.kernel.Patch;
import java.util.Arrays;

/** One level of a grey pyramid, with a replicated border so that patches need no bounds checks. */
final class PyramidLevel {
    static final int BORDER = 10;

    private final Size size;
    private final int stride;
    private final float[] pixels;

    PyramidLevel(Size size) {
        this.size = size;
        stride = size.width() + 2 * BORDER;
        pixels = new float[stride * (size.height() + 2 * BORDER)];
    }

    void load(byte[] grey) {
        for (int y = 0, from = 0; y < size.height(); y++) {
            for (int at = index(0, y), end = at + size.width(); at < end; at++) {
                pixels[at] = grey[from++] & 255;
            }
        }
        replicateBorder();
    }

    void downsampleFrom(PyramidLevel finer) {
        float[] fine = finer.pixels;
        for (int y = 0; y < size.height(); y++) {
            for (int at = index(0, y), end = at + size.width(), from = finer.index(0, 2 * y);
                    at < end;
                    at++, from += 2) {
                pixels[at] = 0.25f
                        * (fine[from] + fine[from + 1] + fine[from + finer.stride] + fine[from + finer.stride + 1]);
            }
        }
        replicateBorder();
    }

    private void replicateBorder() {
        for (int y = 0; y < size.height(); y++) {
            int first = index(0, y);
            int end = first + size.width();
            Arrays.fill(pixels, first - BORDER, first, pixels[first]);
            Arrays.fill(pixels, end, end + BORDER, pixels[end - 1]);
        }
        for (int y = 1; y <= BORDER; y++) {
            System.arraycopy(pixels, index(-BORDER, 0), pixels, index(-BORDER, -y), stride);
            System.arraycopy(
                    pixels, index(-BORDER, size.height() - 1), pixels, index(-BORDER, size.height() - 1 + y), stride);
        }
    }

    /**
     * Compares a patch with the square whose top left corner is at (x, y), clamped to the border. The results are those
     * of {@link Kernels#comparePatch}.
     */
    void compare(float x, float y, Patch patch, float[] errors) {
        float inX = clamp(x + BORDER, stride - Patch.SIDE - 1);
        float inY = clamp(y + BORDER, size.height() + 2 * BORDER - Patch.SIDE - 1);
        int corner = ((int) inY) * stride + (int) inX;
        Kernels.CHOSEN.comparePatch(pixels, corner, stride, inX - (int) inX, inY - (int) inY, patch, errors);
    }

    /** The brightness at a point, interpolated. */
    float at(float x, float y) {
        float inX = clamp(x + BORDER, stride - 2);
        float inY = clamp(y + BORDER, size.height() + 2 * BORDER - 2);
        float right = inX - (int) inX;
        int at = ((int) inY) * stride + (int) inX;
        float above = pixels[at] + right * (pixels[at + 1] - pixels[at]);
        float below = pixels[at + stride] + right * (pixels[at + stride + 1] - pixels[at + stride]);
        return above + (inY - (int) inY) * (below - above);
    }

    private static float clamp(float value, float max) {
        return value > max ? max : value > 0 ? value : 0;
    }

    int index(int x, int y) {
        return (y + BORDER) * stride + x + BORDER;
    }

    Size size() {
        return size;
    }

    int stride() {
        return stride;
    }

    float[] pixels() {
        return pixels;
    }
}
