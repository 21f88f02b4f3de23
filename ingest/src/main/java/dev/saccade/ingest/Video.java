package dev.saccade.ingest;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import java.time.Instant;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/** The frames of a video file, or of one connection to a camera. */
final class Video implements Source {
    /** The processor's limit; FFmpeg refuses a larger frame before it allocates one. */
    private static final long MOST_PIXELS = 1 << 26;

    private final String camera;
    private final String name;
    private final boolean live;
    private final Demuxer demuxer;
    private final AVCodecContext decoder;
    private final AVPacket packet = av_packet_alloc();
    private final AVFrame frame = av_frame_alloc();
    private final Uprighter uprighter = new Uprighter();
    private long frames;
    private int damaged;
    private double firstSeconds = Double.NaN;
    private double lastSeconds;

    private Video(String camera, String name, Demuxer demuxer, boolean live) {
        this.camera = camera;
        this.name = name;
        this.demuxer = demuxer;
        this.live = live;
        decoder = avcodec_alloc_context3(
                avcodec_find_decoder(demuxer.stream().codecpar().codec_id()));
        decoder.max_pixels(MOST_PIXELS);
        if (avcodec_parameters_to_context(decoder, demuxer.stream().codecpar()) < 0
                || avcodec_open2(decoder, null, (PointerPointer<?>) null) < 0) {
            close();
            throw new SourceException(
                    "there is no decoder for its video, or its frames are over " + MOST_PIXELS + " pixels");
        }
    }

    /** {@code name} is what messages call it. */
    static Video open(String camera, String name, Demuxer.Input input) {
        try {
            return new Video(camera, name, new Demuxer(input), input.timeout() != null);
        } catch (SourceException e) {
            throw new SourceException("cannot read " + name + " as video: " + e.getMessage(), e);
        }
    }

    @Override
    public @Nullable Shot next() {
        while (true) {
            int result = avcodec_receive_frame(decoder, frame);
            if (result >= 0) {
                return Shot.at(camera, uprighter.toJpeg(frame, demuxer.pixelAspect(frame)), captureNs());
            } else if (result == AVERROR_EOF) {
                requireWhole();
                return null;
            } else if (result != AVERROR_EAGAIN()
                    || avcodec_send_packet(decoder, demuxer.read(packet) ? packet : null) < 0) {
                damaged++;
            }
        }
    }

    private void requireWhole() {
        if (live) {
            return;
        } else if (demuxer.endedEarly()) {
            throw new SourceException(name + " is cut short or damaged; it gave " + frames + " good frames");
        } else if (damaged > 0 || frames == 0) {
            throw new SourceException(
                    name + " gave " + frames + " good frames, and " + damaged + " that could not be decoded");
        }
    }

    /** A raw stream has no timestamps, and a joined one may jump back; either way a frame follows the last by one period. */
    private long captureNs() {
        frames++;
        if (live) {
            Instant now = Instant.now();
            return now.getEpochSecond() * 1_000_000_000 + now.getNano();
        }
        double stamped = frame.best_effort_timestamp() == AV_NOPTS_VALUE
                ? Double.NaN
                : frame.best_effort_timestamp() * av_q2d(demuxer.stream().time_base());
        if (frames == 1) {
            firstSeconds = stamped;
        } else {
            lastSeconds =
                    stamped - firstSeconds > lastSeconds ? stamped - firstSeconds : lastSeconds + 1 / demuxer.rate();
        }
        return Math.round(lastSeconds * 1e9);
    }

    @Override
    public long expectedFrames() {
        return demuxer.stream().nb_frames();
    }

    @Override
    public void close() {
        uprighter.close();
        av_frame_free(frame);
        av_packet_free(packet);
        avcodec_free_context(decoder);
        demuxer.close();
    }
}
