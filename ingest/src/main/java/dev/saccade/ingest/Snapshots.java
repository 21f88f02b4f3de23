package dev.saccade.ingest;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageHeader;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A camera that answers each request with one image, polled at a steady rate. */
final class Snapshots implements Source {
    /** A 50-megapixel JPEG is about 30 MB. */
    static final int MAX_MEGABYTES = 64;

    private final String camera;
    private final HttpSession session;
    private final String url;
    private final long periodNs;
    private final Pacer pacer;
    private final BitDepth depth = new BitDepth();
    private byte @Nullable [] first;
    private long requestedNs;

    /** {@code first} is the image that has just shown what kind of source this is. */
    Snapshots(String camera, HttpSession session, String url, byte[] first, double framesPerSecond, Pacer pacer) {
        this.camera = camera;
        this.session = session;
        this.url = url;
        this.first = first;
        this.pacer = pacer;
        periodNs = Math.round(1e9 / framesPerSecond);
        requestedNs = pacer.nanos();
    }

    @Override
    public Shot next() {
        byte[] file = first == null ? poll() : first;
        first = null;
        try {
            byte[] image = ImageFiles.forTopic(file, depth);
            ImageHeader.read(image);
            return Shot.at(camera, image, Video.wallClockNs());
        } catch (BadImageException e) {
            throw new SourceException("its snapshot cannot be read: " + e.getMessage(), e);
        }
    }

    /** After a slow answer the next request goes at once, but the lost time is not made up. */
    private byte[] poll() {
        requestedNs = Math.max(requestedNs + periodNs, pacer.nanos());
        pacer.sleep(Duration.ofNanos(requestedNs - pacer.nanos()));
        try (Response response = session.get(url, Map.of("Cache-Control", "no-cache"))) {
            return response.readAll("the image", MAX_MEGABYTES);
        }
    }

    @Override
    public boolean isLive() {
        return true;
    }
}
