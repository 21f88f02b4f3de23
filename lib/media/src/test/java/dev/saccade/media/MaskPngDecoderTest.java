package dev.saccade.media;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.Test;

class MaskPngDecoderTest {
    private final MaskPngDecoder decoder = new MaskPngDecoder();

    private static byte[] writeWithImageIo(BufferedImage image, boolean interlaced) throws IOException {
        ImageWriter writer = ImageIO.getImageWritersByFormatName("png").next();
        ImageWriteParam parameters = writer.getDefaultWriteParam();
        parameters.setProgressiveMode(interlaced ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (MemoryCacheImageOutputStream out = new MemoryCacheImageOutputStream(file)) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, null), parameters);
        }
        return file.toByteArray();
    }

    private void assertReads(TestMask mask, byte[] file, Random random) {
        assertArrayEquals(mask.pixels(), decoder.decode(file, mask.width(), mask.height()));
        int width = 1 + random.nextInt(900);
        int height = 1 + random.nextInt(80);
        assertTrue(mask.isScaledTo(width, height, decoder.decode(file, width, height)));
    }

    @Property(tries = 200, seed = "4")
    void readsItsOwnFilesAtAnySize(@ForAll long seed) {
        Random random = new Random(seed);
        TestMask mask = TestMask.random(random);
        byte[] file = mask.toFile();

        assertReads(mask, file, random);
    }

    @Property(tries = 40, seed = "5")
    void readsOtherProgramsFilesAlike(@ForAll long seed, @ForAll boolean interlaced) throws IOException {
        Random random = new Random(seed);
        TestMask mask = TestMask.random(random);
        BufferedImage image = new BufferedImage(mask.width(), mask.height(), BufferedImage.TYPE_BYTE_GRAY);
        image.getRaster().setDataElements(0, 0, mask.width(), mask.height(), mask.pixels());

        assertReads(mask, writeWithImageIo(image, interlaced), random);
        try (BytePointer data = new BytePointer(mask.pixels());
                Mat mat = new Mat(mask.height(), mask.width(), opencv_core.CV_8UC1, data)) {
            assertReads(mask, ImageCodec.encodePng(mat), random);
        }
    }

    @Test
    void refusesImagesThatAreNotGreyEightBitPngs() throws IOException {
        byte[][] files = {
            ImageCodec.encodeJpeg(1, 1, new byte[3]),
            writeWithImageIo(new BufferedImage(2, 2, BufferedImage.TYPE_3BYTE_BGR), false),
            writeWithImageIo(new BufferedImage(2, 2, BufferedImage.TYPE_USHORT_GRAY), false)
        };
        for (byte[] file : files) {
            assertThatThrownBy(() -> decoder.decode(file, 1, 1))
                    .isInstanceOf(BadImageException.class)
                    .hasMessageContaining("not an 8-bit grey PNG");
        }
    }

    @Test
    void refusesADamagedFileAndThenReadsAGoodOne() {
        TestMask mask = TestMask.regions(400, 50);
        byte[] file = mask.toFile();
        byte[] flipped = file.clone();
        flipped[file.length / 2] ^= 4;

        assertThatThrownBy(() -> decoder.decode(flipped, 400, 50))
                .isInstanceOf(BadImageException.class)
                .hasMessageContaining("damaged");
        assertThatThrownBy(() -> decoder.decode(Arrays.copyOf(file, file.length / 2), 400, 50))
                .isInstanceOf(BadImageException.class)
                .hasMessageContaining("cut short");
        assertArrayEquals(mask.pixels(), decoder.decode(file, 400, 50));
    }
}
