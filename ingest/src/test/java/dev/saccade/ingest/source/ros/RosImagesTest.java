package dev.saccade.ingest.source.ros;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Frames;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.BgrImage;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RosImagesTest {
    private static final RosOrigin ORIGIN = new RosOrigin(new RosHeader(5, "optical"), null, 0);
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

    /** Each row is a repeating unit of an orange picture, for even lines and then odd ones. */
    @ParameterizedTest
    @CsvSource({
        "rgb8, c86420, c86420, 3",
        "bgr8, 2064c8, 2064c8, 3",
        "rgba8, c86420ff, c86420ff, 4",
        "bgra8, 2064c8ff, 2064c8ff, 4",
        "yuv422, 5179b479, 5179b479, 2",
        "yuv422_yuy2, 795179b4, 795179b4, 2",
        "bayer_rggb8, c864, 6420, 1",
        "bayer_bggr8, 2064, 64c8, 1",
        "bayer_grbg8, 64c8, 2064, 1",
        "bayer_gbrg8, 6420, c864, 1",
        "bayer_rggb16, 00c80064, 00640020, 2",
        "mono8, 64, 64, 1",
        "mono16, 0032, 0032, 2"
    })
    void aRosImageWithPaddedRowsKeepsItsColour(String encoding, String even, String odd, int bytes) throws IOException {
        int step = 16 * bytes + 5;
        byte[] data = new byte[8 * step];
        for (int at = 0; at < data.length; at++) {
            byte[] unit = HexFormat.of().parseHex(at / step % 2 == 0 ? even : odd);
            data[at] = at % step < 16 * bytes ? unit[at % step % unit.length] : -1;
        }
        SourceFrame shot = new RosFrames(Clips::camera)
                .toFrame(
                        "/camera",
                        new RosMessage.Image(new RosHeader(5, "optical"), 8, 16, encoding, false, step, data),
                        ORIGIN);
        int[] pixel =
                ImageIO.read(new ByteArrayInputStream(shot.image())).getRaster().getPixel(9, 5, (int[]) null);
        // The mono16 picture uses 14 bits, which are stretched to the full range.
        int[] expected = encoding.equals("mono8")
                ? new int[] {100}
                : encoding.equals("mono16") ? new int[] {200} : new int[] {200, 100, 32};
        assertThat(IntStream.range(0, expected.length)).allMatch(i -> Math.abs(pixel[i] - expected[i]) < 8);
    }

    @Test
    void depthIsPassedOver() throws IOException {
        RosFrames frames = new RosFrames(Clips::camera);
        assertThat(frames.toFrame(
                        "/d", new RosMessage.Image(new RosHeader(0, ""), 1, 1, "32FC1", false, 4, new byte[4]), ORIGIN))
                .isNull();
        assertThat(frames.toFrame(
                        "/d",
                        new RosMessage.CompressedImage(new RosHeader(0, ""), "16UC1; compressedDepth png", new byte[4]),
                        ORIGIN))
                .isNull();
    }
}
