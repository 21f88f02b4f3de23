package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.video.Orientation;
import dev.saccade.media.video.StreamFormat;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacketSideData;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVRational;

/** Reads what a container says about its video. */
final class ContainerFormat {
    private static final StreamFormat.Colour UNSPECIFIED =
            new StreamFormat.Colour(AVCOL_PRI_UNSPECIFIED, AVCOL_TRC_UNSPECIFIED, AVCOL_SPC_UNSPECIFIED, false);

    private ContainerFormat() {}

    static StreamFormat of(AVStream stream) {
        AVCodecParameters video = stream.codecpar();
        AVPacketSideData matrix =
                av_packet_side_data_get(video.coded_side_data(), video.nb_coded_side_data(), AV_PKT_DATA_DISPLAYMATRIX);
        AVRational aspect = stream.sample_aspect_ratio();
        StreamFormat.Colour colour = new StreamFormat.Colour(
                video.color_primaries(),
                video.color_trc(),
                video.color_space(),
                video.color_range() == AVCOL_RANGE_JPEG);
        return new StreamFormat(
                matrix == null ? Orientation.UPRIGHT : Orientation.ofDisplayMatrix(matrix.data()),
                aspect.num() > 0 && aspect.den() > 0 ? Double.valueOf(av_q2d(aspect)) : null,
                colour.equals(UNSPECIFIED) ? null : colour,
                Math.min(StreamFormat.MAX_REORDER_DEPTH, video.video_delay()));
    }
}
