package dev.saccade.ingest.source;

/** The form in which a video's frames are given. */
public enum FrameFormat {
    /** The source's own packets if they are progressive H.264 or H.265, and otherwise JPEG files. */
    AUTO,
    /** JPEG files, whatever the source's codec. */
    JPEG
}
