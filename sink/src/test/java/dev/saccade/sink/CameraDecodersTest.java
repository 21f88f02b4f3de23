package dev.saccade.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.MemoryPool;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.SeekingDecoder;
import dev.saccade.media.video.StoredPacket;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CameraDecodersTest {
    private static final int KEY_FRAME_INTERVAL = 60;

    private final List<VideoPacket> packets = new ArrayList<>();
    private final AtomicLong clock = new AtomicLong();
    private final int[] packetsDecoded = new int[6];

    @BeforeEach
    void encode() {
        AVCodecContext encoder = avcodec_alloc_context3(avcodec_find_encoder_by_name("libopenh264"));
        encoder.width(32)
                .height(32)
                .pix_fmt(AV_PIX_FMT_YUV420P)
                .gop_size(KEY_FRAME_INTERVAL)
                .log_level_offset(AV_LOG_TRACE);
        encoder.time_base().num(1).den(30);
        assertThat(avcodec_open2(encoder, null, (PointerPointer<?>) null)).isZero();
        AVFrame blank = av_frame_alloc().format(AV_PIX_FMT_YUV420P).width(32).height(32);
        av_frame_get_buffer(blank, 0);
        blank.buf(0).data().capacity(blank.buf(0).size()).zero();
        AVPacket packet = av_packet_alloc();
        for (int frame = 0; frame < 130; frame++) {
            avcodec_send_frame(encoder, blank.pts(frame));
            assertThat(avcodec_receive_packet(encoder, packet)).isZero();
            byte[] data = new byte[packet.size()];
            packet.data().get(data);
            packets.add(new VideoPacket(
                    VideoCodec.H264, data, frame % KEY_FRAME_INTERVAL == 0, null, false, StreamFormat.NONE));
        }
        av_packet_free(packet);
        av_frame_free(blank);
        avcodec_free_context(encoder);
    }

    private void decode(CameraDecoders pool, int camera, int frame) {
        pool.picture(
                        new CameraDecoders.Stream(0, "camera" + camera),
                        new SeekingDecoder.Request(frame, frame - frame % KEY_FRAME_INTERVAL, frame),
                        (first, last) -> {
                            packetsDecoded[camera]++;
                            return Optional.of(new StoredPacket(first, "run", packets.get((int) first)));
                        })
                .orElseThrow()
                .close();
    }

    @Test
    void camerasThatTakeTurnsAtEveryThirdFrameHaveNoPacketDecodedTwice() {
        try (CameraDecoders pool =
                new CameraDecoders(new MemoryPool.Quota(MemoryPool.Quota.DECODER_BYTES_PER_THREAD), clock::get)) {
            for (int turn = 0; turn < 20 * 6; turn++) {
                decode(pool, turn % 6, turn / 6 * 3);
            }
            assertThat(packetsDecoded).containsOnly(58);
            decode(pool, 0, 122);
            assertThat(packetsDecoded[0])
                    .as("with no packet of the group that is passed over")
                    .isEqualTo(58 + 3);
        }
    }

    @Test
    void thePacketsOfASecondProducerWithTheSameIdAreNotDecoded() {
        SeekingDecoder.Packets interleaved = (first, last) -> Optional.of(
                first % 2 == 0
                        ? new StoredPacket(
                                first, "run", packets.get((int) first / 2).withSequence(first / 2))
                        : new StoredPacket(first, "other", packets.get(50).withSequence(1000 + first)));
        try (SeekingDecoder decoder = new SeekingDecoder()) {
            for (int offset = 0; offset < 20; offset += 2) {
                Optional<Picture> picture = decoder.picture(new SeekingDecoder.Request(offset, 0, offset), interleaved);
                assertThat(picture).isPresent();
                picture.orElseThrow().close();
            }
        }
    }

    @Test
    void beyondItsMemoryTheFirstCamerasKeepTheirDecodersUntilTheyFallSilent() {
        long maxBytes = 5 << 20;
        MemoryPool.Quota memory = new MemoryPool.Quota(maxBytes);
        try (CameraDecoders pool = new CameraDecoders(memory, clock::get)) {
            for (int turn = 0; turn < 10 * 6; turn++) {
                decode(pool, turn % 6, turn / 6);
                assertThat(memory.usedBytes()).isBetween(1L, maxBytes);
            }
            assertThat(packetsDecoded).startsWith(10, 10, 10);
            clock.addAndGet(Duration.ofMinutes(1).toNanos());
            pool.releaseIdle();
            assertThat(memory.usedBytes()).isZero();
        }
    }
}
