package dev.saccade.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;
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
    /** Where the data chunk's type starts, and the bytes that follow its data. */
    private static final int DATA_TYPE_OFFSET = 37;

    private static final int TRAILING_BYTES = 16;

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

    @Property(tries = 200, seed = "4")
    void readsItsOwnFilesAtAnySizeWithoutOpenCv(@ForAll long seed) {
        Random random = new Random(seed);
        TestMask mask = TestMask.random(random);
        TestMask scaled = mask.scaled(1 + random.nextInt(900), 1 + random.nextInt(80));
        byte[] file = mask.toFile();

        assertArrayEquals(mask.pixels(), decoder.decode(file, mask.width(), mask.height()));
        assertArrayEquals(scaled.pixels(), decoder.decode(file, scaled.width(), scaled.height()));
        assertThat(decoder.decodeOwnFile(file, ImageHeader.read(file), scaled.width(), scaled.height()))
                .isTrue();
    }

    @Property(tries = 40, seed = "5")
    void readsOtherProgramsFilesAlike(@ForAll long seed, @ForAll boolean interlaced) throws IOException {
        Random random = new Random(seed);
        TestMask mask = TestMask.random(random);
        TestMask scaled = mask.scaled(1 + random.nextInt(900), 1 + random.nextInt(80));
        BufferedImage image = new BufferedImage(mask.width(), mask.height(), BufferedImage.TYPE_BYTE_GRAY);
        image.getRaster().setDataElements(0, 0, mask.width(), mask.height(), mask.pixels());

        assertArrayEquals(
                scaled.pixels(), decoder.decode(writeWithImageIo(image, interlaced), scaled.width(), scaled.height()));
        try (BytePointer data = new BytePointer(mask.pixels());
                Mat mat = new Mat(mask.height(), mask.width(), opencv_core.CV_8UC1, data)) {
            assertArrayEquals(
                    scaled.pixels(), decoder.decode(ImageCodec.encodePng(mat), scaled.width(), scaled.height()));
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

    @Test
    void aWrongStreamInAnIntactChunkNeverBreaksTheWorkspace() {
        TestMask mask = TestMask.regions(400, 50);
        byte[] good = mask.toFile();
        ImageHeader header = ImageHeader.read(good);
        int dataEnd = good.length - TRAILING_BYTES;
        assertArrayEquals(mask.pixels(), decoder.decode(good, 400, 50));
        for (int bit = Byte.SIZE * (DATA_TYPE_OFFSET + 4); bit < Byte.SIZE * dataEnd; bit++) {
            byte[] file = good.clone();
            file[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            CRC32 checksum = new CRC32();
            checksum.update(file, DATA_TYPE_OFFSET, dataEnd - DATA_TYPE_OFFSET);
            ByteBuffer.wrap(file).putInt(dataEnd, (int) checksum.getValue());

            decoder.decodeOwnFile(file, header, 400, 50);
        }
        assertArrayEquals(mask.pixels(), decoder.decode(good, 400, 50));
    }
}
