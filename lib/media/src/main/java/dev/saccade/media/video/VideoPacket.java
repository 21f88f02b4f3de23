package dev.saccade.media.video;

import org.jspecify.annotations.Nullable;

/**
 * One compressed frame of a video stream. A stream's packets are in decoding order.
 *
 * @param data one access unit in the byte stream format of Annex B
 * @param keyFrame whether decoding can start here; the data then hold the parameter sets
 * @param sequence one more than that of the stream's previous packet, by which a lost one is noticed; null if unknown
 * @param decodeOnly whether it is needed only because other frames refer to it
 * @param incomplete whether data were lost on the way, within this packet or just after it
 * @param format in force from a key frame until the next; ignored on other packets
 */
public record VideoPacket(
        VideoCodec codec,
        byte[] data,
        boolean keyFrame,
        @Nullable Long sequence,
        boolean decodeOnly,
        boolean incomplete,
        StreamFormat format) {
    /** A packet that arrived whole. */
    public VideoPacket(
            VideoCodec codec,
            byte[] data,
            boolean keyFrame,
            @Nullable Long sequence,
            boolean decodeOnly,
            StreamFormat format) {
        this(codec, data, keyFrame, sequence, decodeOnly, false, format);
    }

    /** This packet, for decoding alone. */
    public VideoPacket asDecodeOnly() {
        return new VideoPacket(codec, data, keyFrame, sequence, true, incomplete, format);
    }

    /** This packet, marked as having lost data. */
    public VideoPacket asIncomplete() {
        return new VideoPacket(codec, data, keyFrame, sequence, decodeOnly, true, format);
    }

    /** This packet at a place in its stream. */
    public VideoPacket withSequence(long number) {
        return new VideoPacket(codec, data, keyFrame, number, decodeOnly, incomplete, format);
    }

    /** Whether it is a key frame, and has what a new decoder needs. */
    public boolean canStartDecoding() {
        return keyFrame && accessUnit().hasParameterSets();
    }

    /** Reads the headers in the data. */
    public AccessUnit accessUnit() {
        return AccessUnit.of(codec, data);
    }
}
