package dev.saccade.media.video;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one camera's H.264 or H.265 packets, and accounts for each: sooner or later it gives exactly one {@link
 * Decoded} for it. Pictures come in display order. From a lost or damaged packet to the next key frame, they are marked
 * as damaged where FFmpeg conceals the loss well, and are otherwise failures; {@link DamageTracker} has the rule.
 *
 * <p>What it gives depends only on the packets since {@link #restartId}, so a decoder can be closed at any time and
 * made again from them. For one thread at a time.
 */
public final class StreamDecoder implements AutoCloseable {
    private static final String NO_KEY_FRAME_YET = "its key frame is missing, as when a stream starts between two";
    private static final String AFTER_LOSS = "a packet is missing since the last key frame";

    private final List<Decoded> results = new ArrayList<>();
    private @Nullable DecoderSession session;
    private String whyStopped = NO_KEY_FRAME_YET;

    /** The {@link StreamFormat#reorderDepth} that a key frame's parameter sets state, found by decoding it. */
    public static int declaredReorderDepth(VideoCodec codec, byte[] keyFrame) {
        try (CodecContext context = new CodecContext(codec)) {
            context.send(0, keyFrame, false);
            return context.heldBack();
        }
    }

    /** Takes the next packet, whose id must be higher than the last. The caller closes the results. */
    public List<Decoded> decode(long id, VideoPacket packet) {
        AccessUnit unit = packet.accessUnit();
        if (!unit.hasPicture()) {
            return List.of(Decoded.Failure.of(
                    id,
                    packet.incomplete()
                            ? "it is damaged"
                            : "it holds no " + packet.codec() + " picture in Annex B format, with start codes"));
        }
        if (session != null && !session.accept(id, packet, unit)) {
            stop(AFTER_LOSS);
        }
        if (packet.canStartDecoding() && (session == null || session.endsAt(unit))) {
            start(id, packet, unit);
        } else if (session != null) {
            session.send(id, packet, unit);
        } else {
            results.add(Decoded.Failure.of(
                    id, packet.keyFrame() ? "the key frame lacks its parameter sets (SPS and PPS)" : whyStopped));
        }
        if (session != null) {
            session.receive();
        }
        return takeResults();
    }

    /** Starts a new session at a key frame, unless the frame has a hole that the present one can fill. */
    private void start(long id, VideoPacket packet, AccessUnit unit) {
        DecoderSession next = new DecoderSession(id, packet, unit, session, results::add);
        boolean whole = next.send(id, packet, unit);
        if (!whole && session != null && session.concealKeyFrame(id, packet, unit)) {
            next.close();
        } else {
            stop(whyStopped);
            session = next;
        }
    }

    /** Gives the results of all packets that have none yet. Decoding then resumes only at a key frame. */
    public List<Decoded> drain() {
        stop(NO_KEY_FRAME_YET);
        return takeResults();
    }

    private void stop(String reason) {
        if (session != null) {
            session.drain();
        }
        close();
        whyStopped = reason;
    }

    private List<Decoded> takeResults() {
        List<Decoded> taken = List.copyOf(results);
        results.clear();
        return taken;
    }

    /** The key frame from which a new decoder would give all results that are yet to come; empty between key frames. */
    public OptionalLong restartId() {
        return session == null ? OptionalLong.empty() : OptionalLong.of(session.restartId());
    }

    /** About how much native memory it holds. */
    public long bytes() {
        return session == null ? 0 : session.bytes();
    }

    /** Frees the native memory, and forgets the packets that have no result yet. Pictures already given stay valid. */
    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
        session = null;
    }
}
