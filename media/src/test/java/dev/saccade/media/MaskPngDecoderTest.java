package dev.saccade.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class MaskPngDecoderTest {
    private final MaskPngDecoder decoder = new MaskPngDecoder();

    @Test
    void scalesByNearestNeighbour() {
        byte[] file = new MaskPngEncoder().encode(3, 1, new byte[] {1, 2, 3});

        assertThat(decoder.decode(file, 3, 1)).containsExactly(1, 2, 3);
        assertThat(decoder.decode(file, 1, 2)).containsExactly(2, 2);
    }

    @Test
    void refusesAJpegFile() {
        assertThatThrownBy(() -> decoder.decode(ImageCodec.encodeJpeg(1, 1, new byte[3]), 1, 1))
                .isInstanceOf(BadImageException.class)
                .hasMessageContaining("not an 8-bit grey PNG");
    }
}
