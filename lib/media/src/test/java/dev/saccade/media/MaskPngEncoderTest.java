package dev.saccade.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import javax.imageio.ImageIO;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MaskPngEncoderTest {
    private final MaskPngEncoder encoder = new MaskPngEncoder();

    /** Encodes a mask, and checks that two other decoders read it back. */
    private byte[] encodeAndCheck(TestMask mask) throws IOException {
        byte[] file = encoder.encode(mask.width(), mask.runs());
        var raster = ImageIO.read(new ByteArrayInputStream(file)).getRaster();
        assertArrayEquals(mask.pixels(), ((DataBufferByte) raster.getDataBuffer()).getData());
        // OpenCV's decoder checks both checksums, which Java's does not.
        assertThat(BgrImage.decode(file).pixels()).hasSize(3 * mask.pixels().length);
        return file;
    }

    @Property(tries = 300, seed = "18")
    void otherDecodersReadAnyMaskBackAndItsPixelsGiveTheSameFileAsItsRuns(@ForAll long seed) throws IOException {
        TestMask mask = TestMask.random(new Random(seed));

        assertArrayEquals(mask.toFile(), encodeAndCheck(mask));
    }

    @Test
    void aMaskOfRegionsIsSmallerThanZlibMakesIt() throws IOException {
        TestMask mask = TestMask.regions(1920, 270);
        ByteArrayOutputStream zlib = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(zlib, new Deflater(Deflater.DEFAULT_COMPRESSION))) {
            out.write(mask.pixels());
        }

        assertThat(encodeAndCheck(mask)).hasSizeLessThan(zlib.size());
    }

    @Test
    void noiseTakesLittleMoreThanItsPixels() throws IOException {
        Random random = new Random(1);

        assertThat(encodeAndCheck(TestMask.of(1000, 500, (x, y) -> random.nextInt(256))))
                .hasSizeLessThan(515_000);
    }

    @Test
    void aCheckerboardAndABlankMaskAreSmall() throws IOException {
        assertThat(encodeAndCheck(TestMask.of(1000, 500, (x, y) -> (x + y) % 2)))
                .hasSizeLessThan(10_000);
        assertThat(encodeAndCheck(TestMask.of(1000, 500, (x, y) -> 0))).hasSizeLessThan(3_000);
    }

    @Test
    void theChecksumHoldsForTheLargestDifferencesInTheWidestRows() throws IOException {
        assertThat(encodeAndCheck(TestMask.of(ImageHeader.MAX_SIDE, 300, (x, y) -> -y)))
                .isNotEmpty();
    }
}
