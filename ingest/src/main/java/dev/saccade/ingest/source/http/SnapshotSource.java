package dev.saccade.ingest.source.http;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageHeader;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A camera that answers each request with one image, polled at a steady rate. */
final class SnapshotSource implements Source {
    /** A 50-megapixel JPEG is about 30 MB. */
    static final int MAX_MEGABYTES = 64;

    private final String camera;
    private final HttpSession session;
    private final String url;
    private final long periodNs;
    private final TimeSource time;
    private final BitDepth depth = new BitDepth();
    private byte @Nullable [] first;
    private long requestedNs;

    /** {@code first} is the image that has just shown what kind of source this is. */
    SnapshotSource(
            String camera, HttpSession session, String url, byte[] first, double framesPerSecond, TimeSource time) {
        this.camera = camera;
        this.session = session;
        this.url = url;
        this.first = first;
        this.time = time;
        periodNs = Math.round(1e9 / framesPerSecond);
        requestedNs = time.nanos();
    }

    @Override
    public SourceFrame next() {
        byte[] file = first == null ? poll() : first;
        first = null;
        try {
            byte[] image = ImageFiles.forTopic(file, depth);
            ImageHeader.read(image);
            return SourceFrame.at(camera, image, TimeSource.wallClockNs());
        } catch (BadImageException e) {
            throw new SourceException("its snapshot cannot be read: " + e.getMessage(), e);
        }
    }

    /** After a slow answer the next request goes at once, but the lost time is not made up. */
    private byte[] poll() {
        requestedNs = Math.max(requestedNs + periodNs, time.nanos());
        time.sleep(Duration.ofNanos(requestedNs - time.nanos()));
        try (Response response = session.get(url, Map.of("Cache-Control", "no-cache"))) {
            return response.readAll("the image", MAX_MEGABYTES);
        }
    }

    @Override
    public boolean isLive() {
        return true;
    }
}
