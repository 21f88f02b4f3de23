package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.Ffmpeg;
import dev.saccade.media.video.VideoCodec;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVBSFContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVCodecParserContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.PointerPointer;

/** Puts a container's H.264 or H.265 packets into the format of Annex B, and reads their headers, without decoding. */
public final class PacketParser implements AutoCloseable {
    private final VideoCodec codec;
    private final AVBSFContext toAnnexB = new AVBSFContext(null);
    private final AVCodecParserContext parser;
    /** The parser needs one to write to. */
    private final AVCodecContext parserOutput;

    private final ParameterSets parameterSets = new ParameterSets();
    private final PointerPointer<BytePointer> parsedData = new PointerPointer<>(1);
    private final IntPointer parsedSize = new IntPointer(1);
    private boolean sawKeyFrame;
    /** Whether parameter sets have come that no frame has carried yet. */
    private boolean owesParameterSets;

    private boolean temporalLayers;
    private boolean sawRandomAccessPoint;
    private boolean lastHadParameterSets;
    private boolean expectsRefresh;
    /** Whether a key frame or the start of a gradual refresh has come. */
    private boolean started;
    /** That frame's picture order count, for as long as frames that are shown before it may follow. */
    private long firstPictureOrder = Long.MIN_VALUE;

    /**
     * One frame.
     *
     * @param idr whether no later frame refers to an earlier one
     * @param inexactStart whether it is a key frame from which a decoder only nears the true pictures
     * @param disposable whether every other frame can be decoded without it
     * @param pictureOrder the picture order count, which rises in display order
     * @param mayRestartOrder whether a count that is not the highest so far means that counting has started again
     * @param leading whether it is shown before the first key frame, and so refers to frames that the stream lacks
     */
    public record Parsed(
            byte[] data,
            boolean keyFrame,
            boolean idr,
            boolean inexactStart,
            boolean disposable,
            int pictureOrder,
            boolean mayRestartOrder,
            boolean leading) {
        /** Stands for a frame of which nothing can be read. */
        static final Parsed UNREADABLE = new Parsed(new byte[0], false, false, false, false, 0, false, false);

        boolean isReadable() {
            return data.length > 0;
        }
    }

    public PacketParser(VideoCodec codec, AVCodecParameters video) {
        this.codec = codec;
        av_bsf_alloc(av_bsf_get_by_name(avcodec_get_name(codec.ffmpegId()).getString() + "_mp4toannexb"), toAnnexB);
        parser = av_parser_init(codec.ffmpegId()).flags(AVCodecParserContext.PARSER_FLAG_COMPLETE_FRAMES);
        parserOutput = avcodec_alloc_context3(null).codec_id(codec.ffmpegId());
        avcodec_parameters_copy(toAnnexB.par_in(), video);
        int result = av_bsf_init(toAnnexB);
        if (result < 0) {
            close();
            throw new SourceException("its video's header is damaged: " + Ffmpeg.errorText(result));
        }
        AVCodecParameters converted = toAnnexB.par_out();
        if (converted.extradata_size() > 0) {
            owesParameterSets =
                    noteParameterSets(AccessUnit.of(codec, read(converted.extradata(), converted.extradata_size())));
        }
    }

    private static byte[] read(BytePointer data, int length) {
        byte[] bytes = new byte[length];
        data.get(bytes);
        return bytes;
    }

    /**
     * Converts a packet in place, and says whether it was sound. An empty one would end the filter's stream, and one that
     * has been overwritten with zeros comes out empty.
     */
    boolean convert(AVPacket packet) {
        return packet.size() == 0
                || (av_bsf_send_packet(toAnnexB, packet) >= 0
                        && av_bsf_receive_packet(toAnnexB, packet) >= 0
                        && packet.size() > 0);
    }

    /** Reads a converted packet, which it may overwrite. Empty if the packet holds no picture. */
    public Optional<Parsed> parse(AVPacket packet) {
        byte[] data = packet.size() == 0 ? new byte[0] : read(packet.data(), packet.size());
        AccessUnit unit = AccessUnit.of(codec, data);
        boolean hasSets = noteParameterSets(unit);
        if (!unit.hasPicture()) {
            owesParameterSets |= hasSets;
            return Optional.empty();
        }
        boolean markedKey = (packet.flags() & AV_PKT_FLAG_KEY) != 0;
        boolean carriesSets = hasSets || owesParameterSets;
        if (owesParameterSets) {
            data = withParameterSets(unit, data, packet);
            owesParameterSets = false;
        }
        av_parser_parse2(
                parser,
                parserOutput,
                parsedData,
                parsedSize,
                packet.data(),
                packet.size(),
                AV_NOPTS_VALUE,
                AV_NOPTS_VALUE,
                0);
        // Some containers mark every packet as a key frame, and some streams mark none.
        boolean keyFrame =
                parser.key_frame() == 1 || (parser.pict_type() == AV_PICTURE_TYPE_I && (markedKey || !sawKeyFrame));
        boolean refresh = startsRefresh(unit) && !keyFrame;
        if (keyFrame || refresh) {
            data = parameterSets.addTo(AccessUnit.of(codec, data), data);
            boolean complete = AccessUnit.of(codec, data).hasParameterSets();
            keyFrame &= complete;
            refresh &= complete;
        }
        sawKeyFrame |= keyFrame;
        // Any H.264 reference frame can reset the count. Those that are not B-frames are otherwise sent in their order.
        boolean mayRestartOrder = keyFrame || (codec == VideoCodec.H264 && parser.pict_type() != AV_PICTURE_TYPE_B);
        boolean start = keyFrame || refresh;
        boolean idr = keyFrame && unit.isIdr();
        int order = parser.output_picture_number();
        boolean leading = !start && !mayRestartOrder && order < firstPictureOrder;
        if (!leading) {
            firstPictureOrder = start && !started && !idr ? order : Long.MIN_VALUE;
        }
        started |= start;
        return Optional.of(new Parsed(
                data,
                start,
                idr,
                refresh,
                !unit.isReference() && !temporalLayers && !carriesSets,
                order,
                mayRestartOrder,
                leading));
    }

    /** Takes the first frame that looks like the start of a gradual refresh for one, and does not wait for a second. */
    void expectRefresh() {
        expectsRefresh = true;
    }

    /**
     * Whether a frame starts a gradual intra refresh of H.265, which FFmpeg's parser does not report. A stream marks that
     * with a recovery point message or, as x265 does, only by repeating its parameter sets. Others repeat those for no
     * such reason, so they count only in a stream that has shown no better start, and not on every frame.
     */
    private boolean startsRefresh(AccessUnit frame) {
        boolean repeatsSets = frame.hasParameterSets() && !lastHadParameterSets;
        boolean expected = expectsRefresh;
        lastHadParameterSets = frame.hasParameterSets();
        expectsRefresh |= repeatsSets;
        sawRandomAccessPoint |= frame.isRandomAccessPoint();
        return codec == VideoCodec.H265
                && (frame.recoveryFrames().isPresent() || (repeatsSets && expected && !sawRandomAccessPoint));
    }

    /** Says whether there are any. */
    private boolean noteParameterSets(AccessUnit unit) {
        temporalLayers |= unit.declaresTemporalLayers();
        return parameterSets.update(unit);
    }

    /** The parser needs the sets too, so the packet gets them as well as the data. */
    private byte[] withParameterSets(AccessUnit unit, byte[] data, AVPacket packet) {
        byte[] complete = parameterSets.addTo(unit, data);
        av_packet_unref(packet);
        if (av_new_packet(packet, complete.length) < 0) {
            throw new OutOfMemoryError("no memory for a packet of " + complete.length + " bytes");
        }
        packet.data().put(complete);
        return complete;
    }

    @Override
    public void close() {
        av_bsf_free(toAnnexB);
        av_parser_close(parser);
        avcodec_free_context(parserOutput);
        parsedData.close();
        parsedSize.close();
    }
}
