package dev.saccade.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.media.BgrImage;
import dev.saccade.media.video.SeekingDecoder;
import dev.saccade.protocol.HeaderCodec;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class FramePicturesTest {
    /** Of H.264 at 16x16. */
    private static final String PARAMETER_SETS =
            "000000016742c00ad91ec044000003000400000300083c4899200000000168cb80432c80";

    private static final String BLACK_KEY_FRAME = PARAMETER_SETS + "0000016588843a2628000d06e0";
    private static final String GREY_KEY_FRAME = PARAMETER_SETS + "0000016588843a2780";
    private static final String REPEAT_LAST_PICTURE = "00000001419a394a";

    private static ConsumerRecord<byte[], byte[]> packet(long offset, String run, String hex) {
        var record = new ConsumerRecord<>(
                "frames", 0, offset, new byte[0], HexFormat.of().parseHex(hex));
        HeaderCodec.put(record.headers(), "run", run);
        HeaderCodec.put(record.headers(), "codec", "h264");
        HeaderCodec.put(record.headers(), "key-frame", hex.startsWith(PARAMETER_SETS));
        return record;
    }

    @Test
    void aPictureIsDecodedFromItsKeyFrameWithoutTheRecordsOfAnotherProducer() {
        var records = List.of(
                packet(10, "first", BLACK_KEY_FRAME),
                packet(11, "second", GREY_KEY_FRAME),
                packet(12, "first", REPEAT_LAST_PICTURE));
        byte[] jpeg = FramePictures.ofPacket(new SeekingDecoder.Request(12, 10, 12), records.iterator())
                .orElseThrow();
        assertThat(BgrImage.decode(jpeg).pixels()).containsOnly(0);
    }

    @Test
    void thereIsNoneOnceRetentionHasDeletedTheKeyFrame() {
        var records = List.of(packet(12, "first", REPEAT_LAST_PICTURE));
        assertThat(FramePictures.ofPacket(new SeekingDecoder.Request(12, 10, 12), records.iterator()))
                .isEmpty();
    }
}
