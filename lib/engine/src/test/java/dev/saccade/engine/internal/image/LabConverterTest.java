package dev.saccade.engine.internal.image;

import static org.assertj.core.api.Assertions.assertThat;

import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.Test;

class LabConverterTest {
    /** Released versions stored planes that OpenCV converted, and the next frame is compared with those. */
    @Test
    void coloursAreThoseOfOpenCvToWithinRounding() {
        int pixels = 256 * 256;
        byte[] bgr = new byte[3 * pixels];
        byte[] expected = new byte[3 * pixels];
        byte[][] planes = new byte[3][pixels];
        int worst = 0;
        int overOneLevel = 0;
        for (int red = 0; red < 256; red++) {
            for (int at = 0; at < pixels; at++) {
                bgr[3 * at] = (byte) at;
                bgr[3 * at + 1] = (byte) (at >> 8);
                bgr[3 * at + 2] = (byte) red;
            }
            try (BytePointer data = new BytePointer(bgr);
                    Mat image = new Mat(1, pixels, opencv_core.CV_8UC3, data)) {
                opencv_imgproc.cvtColor(image, image, opencv_imgproc.COLOR_BGR2Lab);
                data.get(expected);
            }
            LabConverter.convert(bgr, 0, pixels, planes);
            for (int i = 0; i < expected.length; i++) {
                int difference = Math.abs((planes[i % 3][i / 3] & 255) - (expected[i] & 255));
                worst = Math.max(worst, difference);
                overOneLevel += difference > 1 ? 1 : 0;
            }
        }
        // Both round X, Y and Z, which matters only near black. No difference is one that ChangeDetector would notice.
        assertThat(worst).isLessThanOrEqualTo(4);
        assertThat(overOneLevel).isLessThan(3 * 256 * pixels / 1000);
    }
}
