package dev.saccade.media.video;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Knows which pictures of a {@link DecoderSession} depend on lost data, and whether they can still be used. Packets are
 * named by their ids, which rise in decoding order.
 *
 * <p>FFmpeg's H.264 decoder fills a loss from the picture before, and the masks stay close to the true ones. Its H.265
 * decoder fills a lost frame with grey, and a key frame's hole with noise, which wrecks them; one hole in another frame
 * does little harm. docs/benchmarks.md has the measurement.
 */
final class DamageTracker {
    /** With this many frames lost, masks are about 4 points further from the true ones than compression puts them. */
    private static final int MAX_CONCEALED_FRAMES = 8;
    /** A key frame with a hole leaves old content on show for another whole interval, so at most two may follow in a row. */
    static final int KEY_FRAME_WEIGHT = MAX_CONCEALED_FRAMES / 2;

    /** Four holes in H.264 do about as much harm as the most frames that may be lost. */
    static final int H264_HOLE_WEIGHT = MAX_CONCEALED_FRAMES / 4;
    /** One hole in H.265 does little harm, but a few wreck the picture. */
    static final int H265_HOLE_WEIGHT = MAX_CONCEALED_FRAMES;

    private static final long NONE = Long.MAX_VALUE;

    /** By the id of the key frame before it, the first packet of each interval that wrecks those after it. */
    private final NavigableMap<Long, Long> wrecked = new TreeMap<>();

    private long keyId;
    private long concealableFrames;
    private long firstConcealedId = NONE;

    /**
     * Notes a key frame. FFmpeg conceals with whatever its buffers hold, so the result can be made again only by a
     * decoder with the same past.
     *
     * @param newDecoder whether it is an IDR frame and the decoder's first, as it would be after a restart
     */
    void keyFrame(long id, boolean newDecoder) {
        keyId = id;
        concealableFrames = newDecoder ? MAX_CONCEALED_FRAMES : 0;
    }

    /** Notes that frames are lost from this packet on, if they can be concealed; and says whether they can. */
    boolean conceal(long id, long frames) {
        if (!canConceal(frames)) {
            return false;
        }
        concealableFrames -= frames;
        firstConcealedId = Math.min(firstConcealedId, id);
        return true;
    }

    boolean canConceal(long frames) {
        return frames <= concealableFrames && !hasWreckage();
    }

    /** Notes that pictures cannot be used from this packet on. */
    void wreck(long id) {
        wrecked.merge(keyId, id, Math::min);
    }

    /** Notes that no picture to come depends on a packet before this key frame. */
    void restartAt(long id) {
        wrecked.headMap(id).clear();
        firstConcealedId = firstConcealedId < id ? NONE : firstConcealedId;
    }

    boolean hasWreckage() {
        return !wrecked.isEmpty();
    }

    boolean isWrecked(long id) {
        return hasWreckage() && id >= wrecked.firstEntry().getValue();
    }

    boolean isConcealed(long id) {
        return id >= firstConcealedId;
    }
}
