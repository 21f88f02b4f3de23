package dev.saccade.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_get_name;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionaryEntry;
import org.jspecify.annotations.Nullable;

/** Chooses one of a source's video tracks, which count from 1. It outlasts a camera's connections. */
public final class TrackChoice {
    private static final int NOT_A_TRACK = AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS;
    /** Matroska counts no frames, but gives the time at which a track ends. A picture's is a frame or two. */
    private static final long MAX_PICTURE_MICROSECONDS = 200_000;

    private final @Nullable Integer wanted;
    private final Consumer<String> report;
    private boolean reported;

    /**
     * Takes the track that is wanted, or else the first.
     *
     * @param report is told once of the tracks that are left out, unless one was asked for
     */
    public TrackChoice(@Nullable Integer wanted, Consumer<String> report) {
        this.wanted = wanted;
        this.report = report;
    }

    public static TrackChoice first() {
        return new TrackChoice(null, unused -> {});
    }

    /** Empty if there is no video at all. */
    public Optional<AVStream> choose(AVFormatContext format, boolean live) {
        List<AVStream> tracks = tracks(format);
        if (tracks.isEmpty()) {
            return Optional.empty();
        } else if (wanted != null && wanted > tracks.size()) {
            throw new SourceException("it has no video track " + wanted + ", only " + describe(tracks));
        } else if (wanted != null) {
            return Optional.of(tracks.get(wanted - 1));
        }
        // A recorder may declare a track for a camera that is not connected. A live one's size may just not be known
        // yet.
        AVStream first = tracks.stream()
                .filter(track -> live || track.codecpar().width() > 0)
                .findFirst()
                .orElse(tracks.get(0));
        if (tracks.size() > 1 && !reported) {
            reported = true;
            report.accept("its source has the video tracks " + describe(tracks) + ". Track "
                    + (tracks.indexOf(first) + 1) + " is used; --track, or `track` in a cameras file, chooses another");
        }
        return Optional.of(first);
    }

    private static List<AVStream> tracks(AVFormatContext format) {
        List<AVStream> video = IntStream.range(0, format.nb_streams())
                .mapToObj(format::streams)
                .filter(stream -> stream.codecpar().codec_type() == AVMEDIA_TYPE_VIDEO
                        && (stream.disposition() & NOT_A_TRACK) == 0)
                .toList();
        // The variants of HLS and DASH are one video at several bit rates.
        long best = video.stream().mapToLong(TrackChoice::variantBitRate).max().orElse(0);
        boolean allPictures = video.stream().allMatch(TrackChoice::isOnePicture);
        return video.stream()
                .filter(stream -> variantBitRate(stream) == best && (allPictures || !isOnePicture(stream)))
                .toList();
    }

    /** A cover or a thumbnail that is stored as a track, or the still picture of an animated AVIF. */
    private static boolean isOnePicture(AVStream stream) {
        long[] microseconds = new long[1];
        return stream.nb_frames() == 1
                || (av_parse_time(microseconds, tag(stream, "DURATION"), 1) >= 0
                        && microseconds[0] <= MAX_PICTURE_MICROSECONDS);
    }

    private static long variantBitRate(AVStream stream) {
        String rate = tag(stream, "variant_bitrate");
        return rate.matches("\\d{1,18}") ? Long.parseLong(rate) : 0;
    }

    private static String tag(AVStream stream, String name) {
        AVDictionaryEntry entry = av_dict_get(stream.metadata(), name, null, 0);
        return entry == null ? "" : entry.value().getString(UTF_8);
    }

    private static String describe(List<AVStream> tracks) {
        return IntStream.range(0, tracks.size())
                .mapToObj(i -> (i + 1) + " (" + describe(tracks.get(i)) + ")")
                .collect(Collectors.joining(", "));
    }

    private static String describe(AVStream track) {
        int width = track.codecpar().width();
        return avcodec_get_name(track.codecpar().codec_id()).getString()
                + (width > 0 ? ", " + width + "x" + track.codecpar().height() : "");
    }
}
