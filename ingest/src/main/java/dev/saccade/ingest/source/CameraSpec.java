package dev.saccade.ingest.source;

/** A camera's id, and which of its frames are taken in what form. */
record CameraSpec(String id, FrameSelector selector, FrameFormat format) {}
