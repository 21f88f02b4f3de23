package dev.saccade.media;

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
        assertThatThrownBy(() -> ImageHeader.read(Arrays.copyOf(whole, new Random(seed).nextInt(whole.length))))
                .isInstanceOf(BadImageException.class);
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
