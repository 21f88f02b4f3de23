package dev.saccade.engine.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.WorkingFrame;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameDecoderTest {
    private static byte[] file(String format, int width, int height) throws IOException {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
        image.setRGB(
                0, 0, width, height, new Random(1).ints((long) width * height).toArray(), 0, width);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ImageIO.write(image, format, out);
        return out.toByteArray();
    }

    @ParameterizedTest
    @CsvSource({"1600, 1200", "1599, 1600"})
    void exifTurnsAFrameThatIsDecodedSmall(int width, int height) throws IOException {
        byte[] plain = file("jpg", width, height);
        byte[] orientationSix = HexFormat.of()
                .parseHex("ffe10022457869660000" + "4d4d002a000000080001" + "011200030000000100060000" + "00000000");
        byte[] turned = ByteBuffer.allocate(plain.length + orientationSix.length)
                .put(plain, 0, 2)
                .put(orientationSix)
                .put(plain, 2, plain.length - 2)
                .array();
        try (WorkingFrame frame = new WorkingFrame()) {
            FrameDecoder.decode(turned, size -> new Size(size.width() / 4, size.height() / 4), frame);
            assertThat(frame.source()).isEqualTo(new Size(height, width));
        }
    }
}
