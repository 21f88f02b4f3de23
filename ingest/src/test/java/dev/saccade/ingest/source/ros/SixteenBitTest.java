package dev.saccade.ingest.source.ros;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.WritableRaster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A 16-bit source must publish exactly the pixels that the same picture in 8 bits does. */
class SixteenBitTest {
    private static final int WIDTH = 40;
    private static final int HEIGHT = 30;
    private static final RosHeader HEADER = new RosHeader(1, "optical");

    private static final RosOrigin ORIGIN = new RosOrigin(new RosHeader(5, "optical"), null, 0);

    @TempDir
    Path folder;

    private static int[] picture(int channels, int brightest) {
        return new Random(1)
                .ints((long) WIDTH * HEIGHT * channels, 0, brightest + 1)
                .toArray();
    }

    private static int[] map(int[] samples, IntUnaryOperator function) {
        return Arrays.stream(samples).map(function).toArray();
    }

    private static byte[] raw(int[] samples, boolean sixteenBit, ByteOrder order) {
        ByteBuffer bytes =
                ByteBuffer.allocate(samples.length * (sixteenBit ? 2 : 1)).order(order);
        for (int sample : samples) {
            if (sixteenBit) {
                bytes.putShort((short) sample);
            } else {
                bytes.put((byte) sample);
            }
        }
        return bytes.array();
    }

    /** Only a PNM file states {@code maximum}; in the other formats it chooses between 8 and 16 bits. */
    private static byte[] file(String format, int[] samples, int maximum) throws IOException {
        boolean grey = samples.length == WIDTH * HEIGHT;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (format.equals("pnm")) {
            out.write(((grey ? "P5" : "P6") + "\n# camera 7\n" + WIDTH + " " + HEIGHT + "\n" + maximum + "\n")
                    .getBytes(US_ASCII));
            out.write(raw(samples, maximum > 255, ByteOrder.BIG_ENDIAN));
            return out.toByteArray();
        }
        ComponentColorModel colours = new ComponentColorModel(
                ColorSpace.getInstance(grey ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
                false,
                false,
                Transparency.OPAQUE,
                maximum > 255 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE);
        WritableRaster raster = colours.createCompatibleWritableRaster(WIDTH, HEIGHT);
        raster.setPixels(0, 0, WIDTH, HEIGHT, samples);
        assertThat(ImageIO.write(new BufferedImage(colours, raster, false, null), format, out))
                .isTrue();
        return out.toByteArray();
    }

    private static int[] pixels(SourceFrame shot) throws IOException {
        return ImageIO.read(new ByteArrayInputStream(shot.image())).getRaster().getPixels(0, 0, WIDTH, HEIGHT, (int[])
                null);
    }

    /** The published pixels of the first of these files, when they are a folder. */
    private int[] firstFrame(byte[]... files) throws IOException {
        List<Path> paths = new ArrayList<>();
        for (byte[] file : files) {
            paths.add(Files.write(Files.createTempFile(folder, "frame", null), file));
        }
        return pixels(new ImageFiles("camera", paths, 30).next());
    }

    @ParameterizedTest
    @CsvSource({"png, 1", "png, 3", "tiff, 1", "tiff, 3", "pnm, 1", "pnm, 3"})
    void aFileOfAnyDepthGivesItsEightBitPicture(String format, int channels) throws IOException {
        int[] picture = picture(channels, 255);
        int[] expected = firstFrame(file(format, picture, 255));
        for (int bits = 8; bits <= 16; bits += 2) {
            int shift = bits - 8;
            int white = (1 << bits) - 1;
            assertThat(firstFrame(file(format, map(picture, v -> v << shift), 65_535)))
                    .isEqualTo(expected);
            assertThat(firstFrame(file(format, map(picture, v -> v * white / 255), 65_535)))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aDarkPnmKeepsTheMaximumThatItStates() throws IOException {
        int[] dark = picture(1, 10);
        assertThat(firstFrame(file("pnm", map(dark, v -> v << 4), 4095))).isEqualTo(firstFrame(file("pnm", dark, 255)));
    }

    @Test
    void aFolderThatStartsDarkIsNotBrightened() throws IOException {
        int[] dark = picture(1, 10);
        assertThat(firstFrame(
                        file("png", map(dark, v -> v << 4), 65_535),
                        file("png", map(picture(1, 255), v -> v << 4), 65_535)))
                .isEqualTo(dark);
    }

    @Test
    void stuckPixelsBecomeWhiteAndDoNotDarkenTheRest() throws IOException {
        int[] picture = picture(1, 255);
        int[] twelveBit = map(picture, v -> v << 4);
        Arrays.fill(twelveBit, 7, 10, 65_535);
        Arrays.fill(picture, 7, 10, 255);
        assertThat(firstFrame(file("png", twelveBit, 65_535))).isEqualTo(picture);
    }

    @ParameterizedTest
    @CsvSource({"mono, 1", "bayer_rggb, 1", "rgb, 3", "bgr, 3", "rgba, 4", "bgra, 4"})
    void aRosCameraKeepsItsDepthWhenTheSceneTurnsDark(String layout, int channels) throws IOException {
        RosFrames frames = new RosFrames(Clips::camera);
        for (int brightest : new int[] {255, 10}) {
            int[] picture = picture(channels, brightest);
            int[] twelveBit = map(picture, v -> v << 4);
            for (int alpha = 3; channels == 4 && alpha < twelveBit.length; alpha += 4) {
                twelveBit[alpha] = 65_535;
            }
            int step = WIDTH * channels;
            byte[] narrow = raw(picture, false, ByteOrder.BIG_ENDIAN);
            byte[] wide = raw(twelveBit, true, ByteOrder.BIG_ENDIAN);
            SourceFrame expected = frames.toFrame(
                    "/a", new RosMessage.Image(HEADER, HEIGHT, WIDTH, layout + 8, false, step, narrow), ORIGIN);
            SourceFrame actual = frames.toFrame(
                    "/b", new RosMessage.Image(HEADER, HEIGHT, WIDTH, layout + 16, true, 2 * step, wide), ORIGIN);
            assertThat(actual.image()).isEqualTo(expected.image());
        }
    }

    @Test
    void soDoesOneThatSendsPng() throws IOException {
        RosFrames frames = new RosFrames(Clips::camera);
        for (int brightest : new int[] {255, 10}) {
            int[] picture = picture(1, brightest);
            byte[] png = file("png", map(picture, v -> v << 4), 65_535);
            assertThat(pixels(frames.toFrame(
                            "/a", new RosMessage.CompressedImage(HEADER, "mono16; png compressed", png), ORIGIN)))
                    .isEqualTo(picture);
        }
    }
}
