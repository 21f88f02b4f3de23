package dev.saccade.ingest.source.video;

import dev.saccade.ingest.source.TrackChoice;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Demuxer} opens.
 *
 * @param url as FFmpeg takes it; it may hold secrets
 * @param format FFmpeg's name for the container or the kind of local camera; null to have it probed
 * @param timeout how long FFmpeg may wait for a packet; null for no limit
 * @param io where the bytes come from; null if FFmpeg opens the URL itself
 * @param maxSegmentGap the longest wait between two segments; zero if the stream does not come in segments
 */
public record DemuxerInput(
        String url,
        @Nullable String format,
        Map<String, String> options,
        boolean live,
        @Nullable Duration timeout,
        @Nullable CustomIo io,
        Duration maxSegmentGap,
        TrackChoice track) {
    private static final String FILE = "file:";

    /** Live if it has a timeout. */
    public DemuxerInput(String url, @Nullable String format, Map<String, String> options, @Nullable Duration timeout) {
        this(url, format, options, timeout != null, timeout, null, Duration.ZERO, TrackChoice.first());
    }

    /** A local file. It may not lead to the network, as a playlist could, and its name is no protocol or pattern. */
    public static DemuxerInput file(Path path) {
        return new DemuxerInput(
                FILE + path.toAbsolutePath(), null, Map.of("protocol_whitelist", "file", "pattern_type", "none"), null);
    }

    /** A live stream. It is probed for only half a second, so that its first frames are not seconds old. */
    public static DemuxerInput stream(String url, @Nullable String format, String allowedProtocols, Duration timeout) {
        return new DemuxerInput(
                url,
                format,
                Map.of("analyzeduration", "500000", "fpsprobesize", "0", "protocol_whitelist", allowedProtocols),
                timeout);
    }

    public DemuxerInput with(String option, String value) {
        Map<String, String> more = new HashMap<>(options);
        more.put(option, value);
        return new DemuxerInput(url, format, more, live, timeout, io, maxSegmentGap, track);
    }

    public DemuxerInput through(CustomIo bytes) {
        return new DemuxerInput(url, format, options, live, timeout, bytes, maxSegmentGap, track);
    }

    public DemuxerInput inSegments(Duration maxGap) {
        return new DemuxerInput(url, format, options, live, timeout, io, maxGap, track);
    }

    public DemuxerInput choosing(TrackChoice choice) {
        return new DemuxerInput(url, format, options, live, timeout, io, maxSegmentGap, choice);
    }

    /** The bytes of a local or remote file; empty for a stream or a pipe. */
    Optional<ByteInput> seekableBytes() {
        return io != null
                ? io.seekableInput()
                : Optional.of(url)
                        .filter(name -> name.startsWith(FILE))
                        .map(name -> new File(name.substring(FILE.length())))
                        .filter(File::isFile)
                        .map(ByteInput::of);
    }

    public DemuxerInput asRecording() {
        return new DemuxerInput(url, format, options, false, timeout, io, maxSegmentGap, track);
    }

    @Override
    public String toString() {
        return "an input whose address may hold a password";
    }
}
