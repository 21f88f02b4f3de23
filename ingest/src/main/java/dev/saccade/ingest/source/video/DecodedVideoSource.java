package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.video.OrientationTracker;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamFormat;
import java.util.PriorityQueue;
import java.util.Queue;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** A recording, or one connection to a camera, as JPEG files of what a player would show. */
final class DecodedVideoSource implements Source {
    /** A camera that sends nothing decodable cannot fill the memory. */
    private static final int MAX_DROPPED = 1 << 16;

    private final String camera;
    private final AVCodecContext decoder;
    private final VideoInput input;
    private final AVPacket packet;
    private final AVFrame frame;
    private final PictureScaler scaler;
    private final Mat pixels;
    private final OrientationTracker orientation = new OrientationTracker();
    private final DamageMarker damage;
    /** The timestamps of the packets that the decoder has refused, until their turn to be shown. */
    private final Queue<Long> dropped = new PriorityQueue<>();

    private boolean started;
    private int undecodable;

    /** Takes over the demuxer, unless it throws. {@code name} is what messages call a recording. */
    DecodedVideoSource(CameraSpec camera, String name, Demuxer demuxer) {
        this.camera = camera.id();
        decoder = openDecoder(demuxer.stream().codecpar());
        try {
            damage = new DamageMarker(demuxer.stream().codecpar(), decoder);
        } catch (SourceException e) {
            avcodec_free_context(decoder);
            throw e;
        }
        packet = av_packet_alloc();
        frame = av_frame_alloc();
        scaler = new PictureScaler();
        pixels = new Mat();
        input = new VideoInput(camera, name, demuxer);
    }

    private static AVCodecContext openDecoder(AVCodecParameters video) {
        AVCodecContext decoder = avcodec_alloc_context3(avcodec_find_decoder(video.codec_id()));
        // FFmpeg then refuses a frame that the processor would, before it allocates one.
        decoder.max_pixels(ImageHeader.MAX_PIXELS);
        if (avcodec_parameters_to_context(decoder, video) < 0
                || avcodec_open2(decoder, null, (PointerPointer<?>) null) < 0) {
            avcodec_free_context(decoder);
            throw new SourceException("there is no decoder for its video");
        }
        return decoder;
    }

    @Override
    public @Nullable SourceFrame next() {
        while (true) {
            int result = avcodec_receive_frame(decoder, frame);
            if (result >= 0) {
                numberDroppedPackets();
                FrameSelector.Timed timed = input.nextFrame(frame.best_effort_timestamp(), TimeSource.wallClockNs());
                StreamFormat format = orientation.next(frame, input.format());
                boolean damaged = damage.isDamaged(frame);
                if (timed.choice().selected()) {
                    try (Picture picture = Picture.of(frame, format)) {
                        byte[] image = toJpeg(picture, scaler, pixels);
                        return SourceFrame.numbered(
                                        camera,
                                        image,
                                        timed.captureNs(),
                                        timed.choice().number())
                                .markedDamaged(damaged);
                    }
                }
            } else if (result == AVERROR_EOF) {
                input.requireComplete(undecodable);
                return null;
            } else if (result != AVERROR_EAGAIN()) {
                undecodable++;
            } else {
                sendPacket();
            }
        }
    }

    /** A packet that gave no picture keeps its number, so that the frames after it keep theirs. */
    private void numberDroppedPackets() {
        long shown = frame.best_effort_timestamp();
        while (!dropped.isEmpty() && (dropped.element() <= shown || shown == AV_NOPTS_VALUE)) {
            long timestamp = dropped.remove();
            if (timestamp != shown || shown == AV_NOPTS_VALUE) {
                input.nextLostFrame(timestamp, TimeSource.wallClockNs());
            }
        }
        started = true;
    }

    private void sendPacket() {
        if (!input.read(packet)) {
            avcodec_send_packet(decoder, null);
            return;
        }
        damage.note(packet);
        if (avcodec_send_packet(decoder, packet) < 0) {
            undecodable++;
            damage.noteRefusal();
            if (started && dropped.size() < MAX_DROPPED) {
                dropped.add(packet.pts());
            }
        }
    }

    /** Overwrites {@code pixels}. */
    static byte[] toJpeg(Picture picture, PictureScaler scaler, Mat pixels) {
        try {
            scaler.toBgr(picture, picture.width(), picture.height(), pixels);
            return ImageCodec.encodeJpeg(pixels);
        } catch (BadImageException e) {
            throw new SourceException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public boolean isLive() {
        return input.isLive();
    }

    @Override
    public long expectedFrames() {
        return input.expectedFrames();
    }

    @Override
    public void close() {
        input.close();
        damage.close();
        scaler.close();
        pixels.close();
        av_frame_free(frame);
        av_packet_free(packet);
        avcodec_free_context(decoder);
    }
}
