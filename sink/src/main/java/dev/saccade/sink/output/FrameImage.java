package dev.saccade.sink.output;

import dev.saccade.media.video.Picture;

/** The image that a mask was made from. */
public sealed interface FrameImage {
    /** A JPEG or PNG file, with 8-bit samples as the model saw them. */
    record File(byte[] bytes) implements FrameImage {}

    /** A decoded video frame, which an output must neither close nor keep beyond the call in which it got it. */
    record Video(Picture picture) implements FrameImage {}
}
