package dev.saccade.ingest.source;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A camera's id, and which of its frames are taken in what form. It outlasts the camera's connections. */
public final class CameraSpec {
    private static final Logger LOG = LoggerFactory.getLogger(CameraSpec.class);

    private final String id;
    private final FrameSelector selector;
    private final TrackChoice track;
    private FrameFormat format;

    public CameraSpec(String id, FrameSelector selector, FrameFormat format) {
        this(id, selector, format, null);
    }

    /** {@code track} counts a source's video tracks from 1; null takes the first. */
    public CameraSpec(String id, FrameSelector selector, FrameFormat format, @Nullable Integer track) {
        this.track = new TrackChoice(track, others -> LOG.warn("camera {}: {}", id, others));
        this.id = id;
        this.selector = selector;
        this.format = format;
    }

    public String id() {
        return id;
    }

    public FrameSelector selector() {
        return selector;
    }

    public TrackChoice track() {
        return track;
    }

    public FrameFormat format() {
        return format;
    }

    /** Makes the camera's later connections decode their video. */
    public void switchToJpeg() {
        format = FrameFormat.JPEG;
    }
}
