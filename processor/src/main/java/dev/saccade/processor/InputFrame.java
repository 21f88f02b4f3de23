package dev.saccade.processor;

import dev.saccade.protocol.FrameHeaders;

/**
 * A record of the frames topic, without its value: all that its outputs need to say about it.
 *
 * @param publishedMs its timestamp
 * @param videoDecodeMs how long decoding it took, if it is a video packet
 */
record InputFrame(long offset, long publishedMs, FrameHeaders headers, double videoDecodeMs) {
    InputFrame withHeaders(FrameHeaders changed) {
        return new InputFrame(offset, publishedMs, changed, videoDecodeMs);
    }

    InputFrame decodedIn(double ms) {
        return new InputFrame(offset, publishedMs, headers, ms);
    }
}
