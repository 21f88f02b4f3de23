package dev.saccade.media;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Random;
import javax.imageio.ImageIO;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class MaskPngEncoderTest {
    private final MaskPngEncoder png = new MaskPngEncoder();

    @Property(tries = 200, seed = "18")
    void anotherDecoderReadsAnyMaskBack(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        int width = 1 + random.nextInt(random.nextInt(10) == 0 ? ImageHeader.MAX_SIDE : 700);
        byte[] mask = new byte[width * (1 + random.nextInt(12))];
        int longestRun = 1 << random.nextInt(11);
        for (int at = 0, run = 0, kind = 0; at < mask.length; at++, run--) {
            if (run == 0) {
                run = 1 + random.nextInt(longestRun);
                kind = random.nextInt(512);
            }
            mask[at] = kind > 255 && at >= width ? mask[at - width] : (byte) kind;
        }
        byte[] file = png.encode(width, mask.length / width, mask);

        assertThat(((DataBufferByte) ImageIO.read(new ByteArrayInputStream(file))
                                .getRaster()
                                .getDataBuffer())
                        .getData())
                .isEqualTo(mask);
        // OpenCV's decoder checks both checksums, which Java's does not.
        assertThat(BgrImage.decode(file).pixels()).hasSize(3 * mask.length);
    }
}
