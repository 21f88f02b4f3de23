package dev.saccade.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.media.BgrImage;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RosImagesTest {
    private static final RosHeader HEADER = new RosHeader(5, "optical");

    @TempDir
    Path folder;

    private static byte[] frameOf(RosMessage message) throws RosFormatException {
        return new RosFrames(Clips::camera)
                .toFrame("/camera", message, new RosOrigin(HEADER, null, 0))
                .image();
    }

    private static void assertOrange(String format, BufferedImage stored, String codec) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        assertThat(ImageIO.write(stored, codec, file)).isTrue();
        byte[] pixels = BgrImage.decode(frameOf(new RosMessage.CompressedImage(HEADER, format, file.toByteArray())))
                .pixels();
        int[] orange = {32, 100, 200};
        for (int channel = 0; channel < 3; channel++) {
            // JPEG blurs a mosaic.
            assertThat(pixels[3 * (8 * 16 + 8) + channel] & 255).isCloseTo(orange[channel], Offset.offset(12));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rggb, 8, png", "bggr, 8, jpeg", "gbrg, 8, tiff", "grbg, 8, png",
        "rggb, 12, tiff", "bggr, 16, png", "gbrg, 10, png", "grbg, 16, tiff"
    })
    void aCompressedBayerImageHasItsColours(String pattern, int bits, String codec) throws IOException {
        BufferedImage mosaic =
                new BufferedImage(16, 16, bits == 8 ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_USHORT_GRAY);
        for (int i = 0; i < 16 * 16; i++) {
            char colour = pattern.charAt(i / 16 % 2 * 2 + i % 2);
            int value = colour == 'r' ? 200 : colour == 'g' ? 100 : 32;
            mosaic.getRaster().setSample(i % 16, i / 16, 0, value << (bits - 8));
        }
        assertOrange("bayer_" + pattern + (bits == 8 ? 8 : 16) + "; " + codec + " compressed ", mosaic, codec);
    }

    @ParameterizedTest
    @CsvSource({
        "bayer_rggb8; jpeg compressed bgr8, jpeg, c86420",
        "rgb8; png compressed bgr8, png, c86420",
        "bgr8; tiff compressed, tiff, c86420",
        "rgb8; tiff compressed, tiff, 2064c8"
    })
    void aCompressedColourImageHasItsColours(String format, String codec, String stored) throws IOException {
        BufferedImage image = new BufferedImage(16, 16, BufferedImage.TYPE_3BYTE_BGR);
        for (int i = 0; i < 16 * 16; i++) {
            image.setRGB(i % 16, i / 16, Integer.parseInt(stored, 16));
        }
        assertOrange(format, image, codec);
    }

    /** FFmpeg writes rows of 64 pixels. Where the message's width is less, the rest of each is padding. */
    @ParameterizedTest
    @CsvSource({
        "nv12, format=nv12, 64, 64",
        "NV21, format=nv21, 51, 64",
        "nv12, format=nv12, 64, 96",
        "nv24, format=nv24, 50, 64",
        "nv24, format=nv24, 64, 128",
        "i420, format=yuv420p, 50, 64",
        "yv12, format=yuv420p;swapuv, 64, 64"
    })
    void planarYuvHasItsColours(String encoding, String filters, int width, int step) throws Exception {
        Clips.ffmpeg(
                folder,
                "-f lavfi -i testsrc2=s=64x48:r=1:d=1,format=rgb24,gblur=sigma=4 -vf crop=" + width
                        + ":48:0:0 expected.png -vf " + filters.replace(';', ',') + " -f rawvideo planes");
        byte[] planes = Files.readAllBytes(folder.resolve("planes"));
        byte[] frame = frameOf(new RosMessage.Image(HEADER, 48, width, encoding, false, step, planes));
        // Rounding and JPEG come to 3, and swapped planes to over 50.
        assertThat(Frames.difference(frame, Files.readAllBytes(folder.resolve("expected.png"))))
                .isLessThan(5);
    }

    @Test
    void planarYuvWithoutItsColourIsRefused() {
        assertThatThrownBy(() -> frameOf(new RosMessage.Image(HEADER, 48, 64, "nv12", false, 64, new byte[64 * 48])))
                .hasMessageContaining("needs 4608 bytes of data, but has 3072");
    }
}
