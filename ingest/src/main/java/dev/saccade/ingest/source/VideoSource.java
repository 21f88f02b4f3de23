package dev.saccade.ingest.source;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.ImageHeader;
import java.time.Instant;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.global.avformat;
import org.bytedeco.ffmpeg.global.swscale;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.jspecify.annotations.Nullable;

/** The decoded frames of a recording, or of one connection to a camera. */
final class VideoSource implements Source {
    private final String camera;
    private final String name;
    private final Demuxer demuxer;
    private final AVCodecContext decoder;
    private final AVPacket packet = av_packet_alloc();
    private final AVFrame frame = av_frame_alloc();
    private final DisplayConverter converter = new DisplayConverter();
    private final long expectedFrames;
    private @Nullable JitterBuffer jitterBuffer;
    private long frames;
    private int undecodable;
    private double firstTimestampSeconds = Double.NaN;
    private double captureSeconds;

    /** Takes over the demuxer. {@code name} is what messages call a recording. */
    VideoSource(String camera, String name, Demuxer demuxer) {
        this.camera = camera;
        this.name = name;
        this.demuxer = demuxer;
        expectedFrames = demuxer.isLive() ? 0 : demuxer.stream().nb_frames();
        decoder = avcodec_alloc_context3(
                avcodec_find_decoder(demuxer.stream().codecpar().codec_id()));
        // FFmpeg then refuses a frame that the processor would, before it allocates one.
        decoder.max_pixels(ImageHeader.MAX_PIXELS);
        if (avcodec_parameters_to_context(decoder, demuxer.stream().codecpar()) < 0
                || avcodec_open2(decoder, null, (PointerPointer<?>) null) < 0) {
            close();
            throw new SourceException(
                    "there is no decoder for its video, or its frames are over " + ImageHeader.MAX_PIXELS + " pixels");
        }
        if (demuxer.isLive() && demuxer.isRemote() && demuxer.hasTimestamps()) {
            jitterBuffer = new JitterBuffer(camera, demuxer);
        }
    }

    /** Loading takes a while, in which an open connection would build up a backlog or be dropped as idle. */
    static void loadLibraries() {
        Loader.load(avformat.class);
        Loader.load(swscale.class);
        Loader.load(opencv_imgcodecs.class);
    }

    /** Opens a file or a local camera. {@code name} is what messages call it. */
    static VideoSource open(String camera, String name, DemuxerInput input) {
        try {
            return new VideoSource(camera, name, new Demuxer(input));
        } catch (SourceException e) {
            throw new SourceException("cannot read " + name + " as video: " + e.getMessage(), e);
        }
    }

    @Override
    public @Nullable SourceFrame next() {
        while (true) {
            int result = avcodec_receive_frame(decoder, frame);
            if (result >= 0) {
                frames++;
                long captureNs = isLive() ? wallClockNs() : recordedNs();
                return SourceFrame.at(camera, converter.toJpeg(frame, demuxer.pixelAspect(frame)), captureNs);
            } else if (result == AVERROR_EOF) {
                requireComplete();
                return null;
            } else if (result != AVERROR_EAGAIN() || avcodec_send_packet(decoder, readPacket() ? packet : null) < 0) {
                undecodable++;
            }
        }
    }

    private boolean readPacket() {
        return jitterBuffer == null ? demuxer.read(packet) : jitterBuffer.read(packet);
    }

    private void requireComplete() {
        if (isLive() || Thread.currentThread().isInterrupted()) {
            return;
        } else if (demuxer.endedEarly()) {
            String cause = demuxer.transferFailure();
            throw new SourceException(name + " is cut short or damaged" + (cause == null ? "" : " (" + cause + ")")
                    + "; it gave " + frames + " good frames");
        } else if (undecodable > 0 || frames == 0) {
            throw new SourceException(
                    name + " gave " + frames + " good frames, and " + undecodable + " that could not be decoded");
        }
    }

    /** The capture time of a live frame: now, in nanoseconds since 1970. */
    static long wallClockNs() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000_000 + now.getNano();
    }

    /**
     * The frame's time since the recording's first. A raw stream has no timestamps, and those of files that were joined
     * may jump back; such a frame is placed one frame period after the one before.
     */
    private long recordedNs() {
        double timestampSeconds = frame.best_effort_timestamp() == AV_NOPTS_VALUE
                ? Double.NaN
                : frame.best_effort_timestamp() * av_q2d(demuxer.stream().time_base());
        if (frames == 1) {
            firstTimestampSeconds = timestampSeconds;
        } else {
            double sinceFirst = timestampSeconds - firstTimestampSeconds;
            captureSeconds = sinceFirst > captureSeconds ? sinceFirst : captureSeconds + 1 / demuxer.frameRate();
        }
        return Math.round(captureSeconds * 1e9);
    }

    @Override
    public boolean isLive() {
        return demuxer.isLive();
    }

    @Override
    public long expectedFrames() {
        return expectedFrames;
    }

    @Override
    public void close() {
        if (jitterBuffer != null) {
            jitterBuffer.close();
        }
        converter.close();
        av_frame_free(frame);
        av_packet_free(packet);
        avcodec_free_context(decoder);
        demuxer.close();
    }
}
