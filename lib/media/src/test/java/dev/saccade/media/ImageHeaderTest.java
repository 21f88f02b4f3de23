package dev.saccade.media;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import javax.imageio.ImageIO;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.Test;

class ImageHeaderTest {
    private static byte[] file(String format, int width, int height) throws IOException {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
        image.setRGB(
                0, 0, width, height, new Random(1).ints((long) width * height).toArray(), 0, width);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ImageIO.write(image, format, out);
        return out.toByteArray();
    }

    @Property(tries = 100, seed = "11")
    void aFileCutAnywhereIsRefused(@ForAll long seed, @ForAll boolean jpeg) throws IOException {
        byte[] whole = file(jpeg ? "jpg" : "png", 40, 30);
        assertThat(ImageHeader.read(whole)).isEqualTo(new ImageHeader(jpeg, 40, 30));
        // A JPEG's last two bytes are its end marker, without which the picture is still whole.
        int length = new Random(seed).nextInt(jpeg ? whole.length - 2 : whole.length);
        assertThatThrownBy(() -> ImageHeader.read(Arrays.copyOf(whole, length))).isInstanceOf(BadImageException.class);
    }

    /** Of any size and quality, grey or with any sampling of colour, progressive or not, and with restarts or not. */
    private static byte[] anyJpeg(Random random) {
        int channels = random.nextInt(4) == 0 ? 1 : 3;
        try (Mat image = new Mat(20 + random.nextInt(60), 20 + random.nextInt(60), opencv_core.CV_8UC(channels));
                BytePointer encoded = new BytePointer()) {
            byte[] pixels = new byte[(int) image.total() * channels];
            int contrast = 4 << random.nextInt(7);
            for (int i = 0; i < pixels.length; i++) {
                pixels[i] = (byte) (i / 40 + random.nextInt(contrast));
            }
            image.data().put(pixels);
            int[] options = {
                opencv_imgcodecs.IMWRITE_JPEG_QUALITY,
                50 + random.nextInt(51),
                opencv_imgcodecs.IMWRITE_JPEG_PROGRESSIVE,
                random.nextInt(2),
                opencv_imgcodecs.IMWRITE_JPEG_OPTIMIZE,
                random.nextInt(2),
                opencv_imgcodecs.IMWRITE_JPEG_RST_INTERVAL,
                random.nextInt(2) * random.nextInt(9),
                opencv_imgcodecs.IMWRITE_JPEG_SAMPLING_FACTOR,
                new int[] {0x111111, 0x211111, 0x221111, 0x411111}[random.nextInt(4)]
            };
            opencv_imgcodecs.imencode(new BytePointer(".jpg"), image, encoded, new IntPointer(options));
            byte[] file = new byte[(int) encoded.limit()];
            encoded.get(file);
            return file;
        }
    }

    /** Nothing, zeros, a Samsung phone's, or one that holds another picture. */
    private static byte[] withTrailer(byte[] jpeg, int length, Random random) throws IOException {
        byte[] samsung = "\0\0\1\n\16\0\0\0Image_UTC_Data1500000000000SEFHk\0\0\0SEFT".getBytes(US_ASCII);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(jpeg, 0, length);
        switch (random.nextInt(4)) {
            case 0 -> file.writeBytes(new byte[jpeg.length]);
            case 1 -> file.writeBytes(samsung);
            case 2 -> {
                file.writeBytes(file("jpg", 8, 8));
                file.writeBytes(samsung);
            }
            default -> {}
        }
        return file.toByteArray();
    }

    @Property(tries = 300, seed = "13")
    void aWholeJpegNeedsNoEndMarker(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] whole = anyJpeg(random);
        byte[] file = withTrailer(whole, whole.length - random.nextInt(3), random);
        assertThat(BgrImage.decode(file).pixels())
                .isEqualTo(BgrImage.decode(whole).pixels());
    }

    @Test
    void aSamsungPanoramaReachesTheDecoderAsAStandardFile() throws IOException {
        byte[] standard = file("jpg", 40, 30);
        int scan = new String(standard, ISO_8859_1).indexOf("\u00ff\u00da");
        byte[] samsung = standard.clone();
        ByteBuffer.wrap(samsung).put(scan + 12, (byte) 0).putChar(samsung.length - 2, 'S');
        assertThat(JpegScans.normalised(samsung)).isEqualTo(standard);
    }

    @Property(tries = 300, seed = "14")
    void aTrailerDoesNotHideThatAJpegIsCutShort(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] whole = anyJpeg(random);
        // A cut before the picture's size leaves only the trailer's picture, which is whole. And a trailer's bytes can
        // pass for as many of a scan's last.
        int afterSize = 180;
        byte[] cut = withTrailer(whole, random.nextInt(afterSize, whole.length - 8), random);
        assertThatThrownBy(() -> ImageHeader.read(cut)).isInstanceOf(BadImageException.class);
    }

    @Property(tries = 300, seed = "12")
    void aDamagedHeaderIsRefusedOrWithinTheLimits(@ForAll long seed, @ForAll boolean jpeg) throws IOException {
        Random random = new Random(seed);
        byte[] damaged = file(jpeg ? "jpg" : "png", 40, 30);
        random.ints(4, 2, 200).forEach(at -> damaged[at] = (byte) random.nextInt());
        try {
            ImageHeader header = ImageHeader.read(damaged);
            assertThat(header.width() * header.height()).isBetween(1, ImageHeader.MAX_PIXELS);
        } catch (BadImageException refused) {
            assertThat(refused).hasMessageContaining("image");
        }
    }

    @Test
    void aHugeImageIsRefusedFromItsHeader() throws IOException {
        byte[] png = ByteBuffer.wrap(file("png", 8, 8))
                .putInt(16, 60_000)
                .putInt(20, 60_000)
                .array();
        assertThatThrownBy(() -> ImageHeader.read(png)).hasMessageContaining("60000x60000");
    }
}
