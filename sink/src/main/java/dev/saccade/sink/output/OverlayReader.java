package dev.saccade.sink.output;

import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_FLAG_LOW_DELAY;
import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_ID_H264;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_unref;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_alloc_context3;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_find_decoder;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_flush_buffers;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_free_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_open2;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_to_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_receive_frame;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_send_packet;
import static org.bytedeco.ffmpeg.global.avformat.AVSEEK_FLAG_BACKWARD;
import static org.bytedeco.ffmpeg.global.avformat.av_find_input_format;
import static org.bytedeco.ffmpeg.global.avformat.av_read_frame;
import static org.bytedeco.ffmpeg.global.avformat.av_seek_frame;
import static org.bytedeco.ffmpeg.global.avformat.avformat_close_input;
import static org.bytedeco.ffmpeg.global.avformat.avformat_index_get_entries_count;
import static org.bytedeco.ffmpeg.global.avformat.avformat_index_get_entry;
import static org.bytedeco.ffmpeg.global.avformat.avformat_open_input;
import static org.bytedeco.ffmpeg.global.avutil.AV_LOG_FATAL;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;

import dev.saccade.media.ImageHeader;
import dev.saccade.media.video.FfmpegLog;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.StreamFormat;
import java.nio.file.Path;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIndexEntry;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/** Reads the frames of an overlay video in any order. Each is decoded from its key frame, or from the last one read. */
final class OverlayReader implements AutoCloseable {
    private final AVFormatContext file = new AVFormatContext(null);
    private final AVPacket packet = av_packet_alloc();
    private final AVFrame frame = av_frame_alloc();
    private @Nullable AVCodecContext decoder;

    /** The index of the frame that the decoder would give next. */
    private int next;

    /** A file that is not an MP4 video has no frames. */
    OverlayReader(Path path) {
        FfmpegLog.printAtMost(AV_LOG_FATAL);
        if (avformat_open_input(file, "file:" + path.toAbsolutePath(), av_find_input_format("mp4"), null) < 0
                || file.nb_streams() != 1
                || stream().codecpar().codec_id() != AV_CODEC_ID_H264) {
            return;
        }
        decoder = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_H264));
        avcodec_parameters_to_context(decoder, stream().codecpar());
        // An overlay has no B-frames, so each packet gives its picture at once.
        decoder.flags(decoder.flags() | AV_CODEC_FLAG_LOW_DELAY)
                .max_pixels(ImageHeader.MAX_PIXELS)
                .thread_count(1);
        avcodec_open2(decoder, null, (PointerPointer<?>) null);
    }

    private AVStream stream() {
        return file.streams(0);
    }

    int frames() {
        return decoder == null ? 0 : avformat_index_get_entries_count(stream());
    }

    /** The frame at an index below {@link #frames}, as a JPEG file; empty if the video is damaged. */
    Optional<byte[]> jpeg(int index, int maxSide, StillImages stills) {
        int key = index;
        while (key > 0 && (avformat_index_get_entry(stream(), key).flags() & AVIndexEntry.AVINDEX_KEYFRAME) == 0) {
            key--;
        }
        if (next < key || next > index) {
            av_seek_frame(file, 0, avformat_index_get_entry(stream(), key).timestamp(), AVSEEK_FLAG_BACKWARD);
            avcodec_flush_buffers(decoder);
            next = key;
        }
        for (; next <= index; next++) {
            boolean decoded = av_read_frame(file, packet) >= 0
                    && avcodec_send_packet(decoder, packet) >= 0
                    && avcodec_receive_frame(decoder, frame) >= 0;
            av_packet_unref(packet);
            if (!decoded) {
                next = Integer.MAX_VALUE;
                return Optional.empty();
            }
        }
        try (Picture picture = Picture.of(frame, StreamFormat.NONE)) {
            FrameSize size = new FrameSize(picture.width(), picture.height()).within(maxSide);
            return Optional.ofNullable(stills.imageJpeg(new FrameImage.Video(picture), size));
        }
    }

    @Override
    public void close() {
        if (decoder != null) {
            avcodec_free_context(decoder);
        }
        avformat_close_input(file);
        av_packet_free(packet);
        av_frame_free(frame);
    }
}
