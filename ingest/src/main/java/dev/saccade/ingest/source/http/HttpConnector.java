package dev.saccade.ingest.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.NetworkConnection;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceException.Remedy;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.ingest.source.image.PagesSource;
import dev.saccade.ingest.source.video.ByteInput;
import dev.saccade.ingest.source.video.CustomIo;
import dev.saccade.ingest.source.video.Demuxer;
import dev.saccade.ingest.source.video.DemuxerInput;
import dev.saccade.ingest.source.video.VideoSources;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageContent;
import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to an http:// or https:// source, and finds out whether it is a recording, a stream or a snapshot. */
public final class HttpConnector {
    private static final Logger LOG = LoggerFactory.getLogger(HttpConnector.class);
    /** Enough to include the first timestamp and picture, which differ between connections to a live camera. */
    private static final int COMPARED_BYTES = 8192;

    private static final int MAX_MANIFEST_MEGABYTES = 16;
    /** A DASH manifest need not state its longest segment, so this allows for three of 10 s. */
    private static final Duration MAX_DASH_GAP = Duration.ofSeconds(30);

    private final Address address;
    private final CameraSpec camera;
    private final Trust trust;
    private final Duration timeout;
    private final double snapshotRate;
    private final TimeSource time;
    private final HlsStream hls = new HlsStream();
    /** Once a source has been live it stays so, whatever it answers with while it restarts, unless it repeats itself. */
    private boolean wasLive;

    private @Nullable Response lastAnswer;
    private byte[] lastStart = new byte[0];

    public HttpConnector(
            Address address, CameraSpec camera, Trust trust, Duration timeout, double snapshotRate, TimeSource time) {
        this.address = address;
        this.camera = camera;
        this.trust = trust;
        this.timeout = timeout;
        this.snapshotRate = snapshotRate;
        this.time = time;
    }

    public Source connect(Address.Interpretation interpretation) {
        HttpSession session = new HttpSession(address, interpretation, trust, timeout);
        try {
            Source frames = open(session, interpretation);
            boolean recording = !frames.isLive();
            wasLive |= !recording;
            return new NetworkConnection(
                    frames, () -> recording || frames instanceof EndedStream || hls.hasEnded(), session::close);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private Source open(HttpSession session, Address.Interpretation interpretation) {
        String url = address + interpretation.target();
        Response response = session.get(url, Map.of("Range", "bytes=0-"));
        HttpContent content = HttpContent.of(response);
        return switch (content) {
            case PAGE ->
                throw new SourceException(
                        "it answers with a web page or nothing, not with video; check the path and the login",
                        Remedy.OTHER_INTERPRETATION);
            case IMAGE -> image(session, url, response.readAll("the image", SnapshotSource.MAX_MEGABYTES));
            case HLS -> {
                DemuxerInput input = hls.open(session, response, wasLive, timeout);
                yield input == null ? new EndedStream() : video(input);
            }
            case DASH -> dash(response, interpretation);
            case SDP ->
                video(DemuxerInput.stream("", "sdp", "rtp,udp", timeout)
                        .through(inMemory(response.readAll("the SDP file", MAX_MANIFEST_MEGABYTES))));
            case MULTIPART, RAW_MJPEG, MP4_INDEX_LAST, MP4_FRAGMENTED, CONTAINER ->
                container(session, url, response, content);
        };
    }

    private Source image(HttpSession session, String url, byte[] file) {
        return !wasLive && ImageContent.hasSeveralFrames(file)
                ? PagesSource.open(camera, name(), file, new BitDepth(), snapshotRate)
                : new SnapshotSource(camera.id(), session, url, file, snapshotRate, time);
    }

    private Source container(HttpSession session, String url, Response response, HttpContent content) {
        String format = content == HttpContent.RAW_MJPEG ? "mjpeg" : null;
        boolean isFile =
                content == HttpContent.MP4_INDEX_LAST || (response.hasFileLength() && content != HttpContent.MULTIPART);
        if (isFile && wasLive) {
            throw new SourceException("it answers with a file, and no longer with its live stream");
        } else if (isFile) {
            return file(
                    format,
                    response.rangeStart() == 0 && response.size() >= 0
                            ? new RangeReader(session, url, response)
                            : spooled(response));
        }
        // MJPEG has no timestamps, so a camera that shows a still picture would repeat itself too.
        if (content != HttpContent.MULTIPART
                && repeatsLastAnswer(response)
                && (content != HttpContent.RAW_MJPEG || HttpContent.startsWithMotion(response))) {
            LOG.info(
                    "camera {}: {} serves a recording, which came too slowly to be told from a camera",
                    camera.id(),
                    address);
            camera.selector().restart();
            return file(format, spooled(response));
        }
        SpooledResponse download = new SpooledResponse(response);
        Demuxer demuxer = new Demuxer(DemuxerInput.stream("", format, "none", timeout)
                .through(new CustomIo(download, false, null))
                .choosing(camera.track()));
        try {
            if (!wasLive
                    && content != HttpContent.MULTIPART
                    && content != HttpContent.RAW_MJPEG
                    && demuxer.turnsOutToBeRecording(
                            content == HttpContent.MP4_FRAGMENTED, response::elapsedNanos, response::waitedNanos)) {
                download.spool();
            }
        } catch (SourceException e) {
            demuxer.close();
            throw e;
        }
        return VideoSources.of(camera, name(), demuxer);
    }

    private Source file(@Nullable String format, ByteInput bytes) {
        return video(new DemuxerInput("", format, Map.of("protocol_whitelist", "none"), null)
                .through(new CustomIo(bytes, true, null)));
    }

    /** Whether the server ended its last answer in good order, and now starts with the very same bytes. */
    private boolean repeatsLastAnswer(Response response) {
        byte[] start = response.read(COMPARED_BYTES);
        response.unread(start);
        boolean repeats = lastAnswer != null && lastAnswer.isComplete() && Arrays.equals(start, lastStart);
        lastAnswer = response;
        lastStart = start;
        return repeats;
    }

    private static SpooledResponse spooled(Response response) {
        SpooledResponse download = new SpooledResponse(response);
        download.spool();
        return download;
    }

    /** FFmpeg fetches DASH segments by its own client, which cannot check a certificate as this class does. */
    private Source dash(Response response, Address.Interpretation interpretation) {
        if (!response.url().startsWith("http://")) {
            throw new SourceException("cannot read " + name() + ": DASH is not supported over https://", Remedy.NONE);
        }
        byte[] manifest = response.readAll("the manifest", MAX_MANIFEST_MEGABYTES);
        boolean live = new String(manifest, UTF_8).matches("(?s).*\\btype\\s*=\\s*[\"']dynamic.*");
        if (wasLive && !live) {
            return new EndedStream();
        }
        String url = interpretation.login().isEmpty() || !response.url().startsWith(address + "/")
                ? response.url()
                : "http://" + interpretation.login() + "@" + response.url().substring("http://".length());
        DemuxerInput input = new DemuxerInput(
                        url, "dash", Map.of("protocol_whitelist", "http,tcp"), timeout.plus(MAX_DASH_GAP))
                .through(inMemory(manifest))
                .inSegments(MAX_DASH_GAP);
        return video(live ? input : input.asRecording());
    }

    private static CustomIo inMemory(byte[] bytes) {
        return new CustomIo(ByteInput.of(bytes), true, null);
    }

    /** A recording that has arrived but cannot be played will be no better at the next attempt. */
    private Source video(DemuxerInput input) {
        try {
            return VideoSources.of(camera, name(), new Demuxer(input.choosing(camera.track())));
        } catch (SourceException e) {
            throw input.live()
                    ? e
                    : new SourceException("cannot read " + name() + " as video: " + e.getMessage(), Remedy.NONE);
        }
    }

    private String name() {
        return "the recording of camera " + camera.id() + " at " + address;
    }

    /** A live stream whose server says that it is over. What the server still lists has been played. */
    private static final class EndedStream implements Source {
        @Override
        public @Nullable SourceFrame next() {
            return null;
        }

        @Override
        public boolean isLive() {
            return true;
        }
    }
}
