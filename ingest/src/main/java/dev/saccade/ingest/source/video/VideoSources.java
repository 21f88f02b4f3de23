package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.AV_FIELD_PROGRESSIVE;
import static org.bytedeco.ffmpeg.global.avcodec.AV_FIELD_UNKNOWN;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.VideoCodec;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.global.avformat;
import org.bytedeco.ffmpeg.global.swscale;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.opencv.global.opencv_imgcodecs;

/** Opens a video as its own packets where that is possible, and otherwise decoded. */
public final class VideoSources {
    private VideoSources() {}

    /** Loading takes a while, in which an open connection would build up a backlog or be dropped as idle. */
    public static void loadLibraries() {
        Loader.load(avformat.class);
        Loader.load(swscale.class);
        Loader.load(opencv_imgcodecs.class);
    }

    /** Opens a file or a local camera. {@code name} is what messages call it. */
    public static Source open(CameraSpec camera, String name, DemuxerInput input) {
        try {
            return of(camera, name, new Demuxer(input));
        } catch (SourceException e) {
            throw new SourceException("cannot read " + name + " as video: " + e.getMessage(), e);
        }
    }

    /** Takes over the demuxer. {@code name} is what messages call a recording. */
    public static Source of(CameraSpec camera, String name, Demuxer demuxer) {
        AVCodecParameters video = demuxer.stream().codecpar();
        Optional<VideoCodec> codec = VideoCodec.ofFfmpegId(video.codec_id());
        try {
            if ((long) video.width() * video.height() > ImageHeader.MAX_PIXELS) {
                throw new SourceException("its frames are over " + ImageHeader.MAX_PIXELS + " pixels");
            }
            boolean asJpeg = camera.format() == FrameFormat.JPEG;
            if (codec.isEmpty() || isInterlaced(codec.get(), video) || (asJpeg && codec.get() == VideoCodec.H264)) {
                return new DecodedVideoSource(camera, name, demuxer);
            }
            PacketSource packets = new PacketSource(camera, name, demuxer, codec.get());
            return asJpeg ? new DecodedPacketSource(name, packets) : packets;
        } catch (SourceException e) {
            demuxer.close();
            throw e;
        }
    }

    /** Interlaced video may have a packet for each field, and so two for a frame. */
    private static boolean isInterlaced(VideoCodec codec, AVCodecParameters video) {
        byte[] header = new byte[video.extradata_size()];
        if (header.length > 0) {
            video.extradata().get(header);
        }
        return (video.field_order() != AV_FIELD_PROGRESSIVE && video.field_order() != AV_FIELD_UNKNOWN)
                || AccessUnit.of(codec, header).declaresFields();
    }
}
