package dev.saccade.sink.h264;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** FFmpeg's decoder is the judge: a wrong code word or prediction shows as damage, or as an error that builds up. */
class H264EncoderTest {
    /** Paints over about half of the macroblocks, with noise of every strength up to black and white. */
    private static void paint(YuvImage image, Random random) {
        for (int plane = 0; plane < 3; plane++) {
            int shift = Math.min(1, plane);
            int side = 16 >> shift;
            ByteBuffer samples = image.samples(plane);
            int stride = image.stride(plane);
            int height = image.height() >> shift;
            int width = image.width() >> shift;
            for (int top = 0; top < height; top += side) {
                for (int left = 0; left < width; left += side) {
                    if (random.nextInt(4) > 0) {
                        continue;
                    }
                    int mean = random.nextInt(256);
                    double noise = Math.pow(2, 9 * random.nextDouble());
                    for (int y = top; y < Math.min(height, top + side); y++) {
                        for (int x = left; x < Math.min(width, left + side); x++) {
                            samples.put(y * stride + x, (byte) Math.max(
                                    0, Math.min(255, mean + (int) (noise * random.nextGaussian()))));
                        }
                    }
                }
            }
        }
    }

    private static double rootMeanSquareError(YuvImage one, YuvImage other, int plane) {
        int shift = Math.min(1, plane);
        ByteBuffer first = one.samples(plane);
        ByteBuffer second = other.samples(plane);
        int width = one.width() >> shift;
        int height = one.height() >> shift;
        int stride = one.stride(plane);
        double sum = 0;
        for (int y = 0; y < height; y++) {
            for (int at = y * stride; at < y * stride + width; at++) {
                sum += Math.pow((first.get(at) & 255) - (second.get(at) & 255), 2);
            }
        }
        return Math.sqrt(sum / width / height);
    }

    @ParameterizedTest
    @CsvSource({"16, 16", "18, 34", "322, 178"})
    void noiseOfEveryStrengthComesBackWithinTheQuantisersStep(int width, int height) {
        Random random = new Random(width);
        H264Encoder encoder = new H264Encoder(width, height, YuvMatrix.BT709);
        try (YuvImage image = Streams.grey(width, height, 100);
                YuvImage back = new YuvImage();
                PictureScaler scaler = new PictureScaler();
                StreamDecoder decoder = new StreamDecoder()) {
            for (int frame = 0; frame < 70; frame++) {
                paint(image, random);
                try (Decoded decoded = decoder.decode(frame, Streams.encode(encoder, image, frame))
                        .get(0)) {
                    assertThat(decoded).isInstanceOf(Decoded.Success.class);
                    Decoded.Success success = (Decoded.Success) decoded;
                    assertThat(success.picture().width()).isEqualTo(width);
                    assertThat(success.picture().height()).isEqualTo(height);
                    scaler.toYuv(success.picture(), width, height, null, back);
                }
                for (int plane = 0; plane < 3; plane++) {
                    // The step is 16 levels, which with the dead zone gives an error of 5.6 on strong noise.
                    assertThat(rootMeanSquareError(image, back, plane))
                            .as("frame %d, plane %d", frame, plane)
                            .isLessThan(7.5);
                }
            }
        }
    }

    @Test
    void anUnchangedPictureTakesAFewBytes() {
        H264Encoder encoder = new H264Encoder(320, 180, YuvMatrix.BT709);
        try (YuvImage image = Streams.grey(320, 180, 100)) {
            paint(image, new Random(1));
            assertThat(encoder.encode(image, 0).data()).hasSizeGreaterThan(1000);
            assertThat(encoder.encode(image, 1).data()).hasSizeLessThan(16);
        }
    }
}
