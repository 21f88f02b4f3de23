package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;

/** Computes a flow's {@link FlowResidual}. A workspace for one image size. */
final class ResidualMeter {
    private final Size size;
    private final float[] residual;
    // Sums over the image so far.
    private double exposureChange;
    private double brightness;
    private double totalResidual;
    private double contrast;
    private double gradient;

    ResidualMeter(Size size) {
        this.size = size;
        residual = new float[size.area()];
    }

    /** The photometric error of a flow between two images. The next call overwrites it. */
    FlowResidual measure(PyramidLevel before, PyramidLevel now, Flow flow) {
        exposureChange = 0;
        brightness = 0;
        for (int y = 0; y < size.height(); y++) {
            subtractRow(before, now, flow, y);
        }
        float meanExposureChange = (float) (exposureChange / size.area());
        totalResidual = 0;
        contrast = 0;
        gradient = 0;
        for (int y = 0; y < size.height(); y++) {
            removeMeans(now, meanExposureChange, (float) (brightness / size.area()), y);
            addGradients(now, y);
        }
        return new FlowResidual(
                size,
                residual,
                (float) (totalResidual / size.area()),
                (float) (contrast / size.area()),
                (float) (gradient / size.area()),
                meanExposureChange);
    }

    private void subtractRow(PyramidLevel before, PyramidLevel now, Flow flow, int y) {
        float differences = 0;
        float values = 0;
        for (int x = 0, at = y * size.width(), pixel = now.index(0, y); x < size.width(); x++, at++, pixel++) {
            boolean still = flow.x()[at] == 0 && flow.y()[at] == 0;
            float value = now.pixels()[pixel];
            residual[at] = value - (still ? before.pixels()[pixel] : before.at(x + flow.x()[at], y + flow.y()[at]));
            differences += residual[at];
            values += value;
        }
        exposureChange += differences;
        brightness += values;
    }

    private void removeMeans(PyramidLevel now, float meanExposureChange, float meanBrightness, int y) {
        float errors = 0;
        float deviations = 0;
        for (int x = 0, at = y * size.width(), pixel = now.index(0, y); x < size.width(); x++, at++, pixel++) {
            residual[at] = Math.abs(residual[at] - meanExposureChange);
            errors += residual[at];
            deviations += Math.abs(now.pixels()[pixel] - meanBrightness);
        }
        totalResidual += errors;
        contrast += deviations;
    }

    private void addGradients(PyramidLevel now, int y) {
        float[] pixels = now.pixels();
        int toAbove = now.index(0, y - 1) - now.index(0, y);
        float steps = 0;
        for (int x = 0, pixel = now.index(0, y); x < size.width(); x++, pixel++) {
            steps += Math.abs(pixels[pixel] - pixels[pixel - 1]) + Math.abs(pixels[pixel] - pixels[pixel + toAbove]);
        }
        gradient += steps / 2;
    }
}
