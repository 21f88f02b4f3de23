package dev.saccade.ingest.source;

/** A camera's id, and which of its frames are taken in what form. It outlasts the camera's connections. */
final class CameraSpec {
    private final String id;
    private final FrameSelector selector;
    private FrameFormat format;

    CameraSpec(String id, FrameSelector selector, FrameFormat format) {
        this.id = id;
        this.selector = selector;
        this.format = format;
    }

    String id() {
        return id;
    }

    FrameSelector selector() {
        return selector;
    }

    FrameFormat format() {
        return format;
    }

    /** Makes the camera's later connections decode their video. */
    void switchToJpeg() {
        format = FrameFormat.JPEG;
    }
}
