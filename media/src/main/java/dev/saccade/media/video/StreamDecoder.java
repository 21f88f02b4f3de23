package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.AV_PICTURE_TYPE_I;

import dev.saccade.media.ImageHeader;
import dev.saccade.media.video.AccessUnit.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one camera's H.264 or H.265 packets, and accounts for each: sooner or later it gives exactly one {@link
 * Decoded} for it. Pictures come in display order. After a lost or damaged packet it gives failures until the next key
 * frame, where FFmpeg alone would give smeared pictures.
 *
 * <p>What it gives depends only on the packets since {@link #restartId}, so a decoder can be closed at any time and
 * made again from them. For one thread at a time.
 */
public final class StreamDecoder implements AutoCloseable {
    /** No encoder sends a frame this many packets ahead of its turn, so the decoder must have dropped it. */
    private static final int MAX_PACKETS_AHEAD = 64;

    private static final long NONE = Long.MAX_VALUE;
    private static final String NO_KEY_FRAME_YET = "its key frame is missing, as when a stream starts between two";
    private static final String AFTER_LOSS = "a packet is missing since the last key frame";
    private static final String AFTER_DAMAGE = "a packet since the last key frame is damaged";

    /** By id, the packets whose pictures have not come out. */
    private final NavigableMap<Long, InFlight> inFlight = new TreeMap<>();

    private List<Decoded> results = new ArrayList<>();
    private @Nullable Session session;
    private String whyStopped = NO_KEY_FRAME_YET;

    private record InFlight(long count, boolean keyFrame, boolean reference, StreamFormat format) {}

    /** The state of decoding, from a key frame until a packet is lost or the stream changes. */
    private static final class Session {
        final VideoCodec codec;
        final byte[] sps;
        final CodecContext context;
        final FrameNumChecker frameNums = new FrameNumChecker();
        final OrientationTracker orientation = new OrientationTracker();
        StreamFormat format = StreamFormat.NONE;

        @Nullable
        Long sequence;

        long packets;
        int keyFrames;
        long restartId;
        /** The last key frame that has come out. */
        long lastKeyId;
        /** Whether the first key frame is yet to come out, and frames that refer to earlier ones may follow it. */
        boolean mayHaveLeadingPictures;
        /** The first damaged reference frame that no key frame has superseded. */
        long damagedId = NONE;

        Session(long id, VideoCodec codec, AccessUnit keyFrame) {
            this.codec = codec;
            sps = keyFrame.first(Kind.SPS).orElseThrow().bytes();
            context = new CodecContext(codec);
            restartId = id;
            lastKeyId = id;
            mayHaveLeadingPictures = !keyFrame.isIdr();
            advanceFrameNum(keyFrame);
        }

        /** Returns false if a reference frame is missing. The H.265 decoder notices that by itself. */
        boolean advanceFrameNum(AccessUnit frame) {
            return codec != VideoCodec.H264 || frameNums.advance(frame);
        }
    }

    /** The {@link StreamFormat#reorderDepth} that a key frame's parameter sets state, found by decoding it. */
    public static int declaredReorderDepth(VideoCodec codec, byte[] keyFrame) {
        try (CodecContext context = new CodecContext(codec)) {
            context.decode(0, keyFrame, frame -> {});
            return context.heldBack();
        }
    }

    /** Takes the next packet, whose id must be higher than the last. The caller closes the results. */
    public List<Decoded> decode(long id, VideoPacket packet) {
        AccessUnit unit = packet.accessUnit();
        boolean canStart = packet.canStartDecoding();
        if (!unit.hasPicture()) {
            fail(id, "it holds no " + packet.codec() + " picture in Annex B format, with start codes");
            return takeResults();
        }
        if (session != null && !(continues(session, packet, unit, canStart) && session.advanceFrameNum(unit))) {
            stop(AFTER_LOSS);
        }
        if (session == null && canStart) {
            session = new Session(id, packet.codec(), unit);
        }
        if (session == null) {
            fail(id, packet.keyFrame() ? "the key frame lacks its parameter sets (SPS and PPS)" : whyStopped);
        } else {
            send(session, id, packet, unit, canStart);
        }
        return takeResults();
    }

    private static boolean continues(Session session, VideoPacket packet, AccessUnit unit, boolean canStart) {
        boolean inSequence =
                packet.sequence() == null || session.sequence == null || packet.sequence() - 1 == session.sequence;
        boolean newParameters = canStart
                && unit.isRandomAccessPoint()
                && !Arrays.equals(unit.first(Kind.SPS).orElseThrow().bytes(), session.sps);
        return packet.codec() == session.codec && inSequence && !newParameters;
    }

    private void send(Session session, long id, VideoPacket packet, AccessUnit unit, boolean keyFrame) {
        session.sequence = packet.sequence();
        if (keyFrame) {
            session.keyFrames++;
            session.format = packet.format();
            session.context.holdBackAtLeast(packet.format().reorderDepth());
        }
        if (session.keyFrames == 1 && unit.isSkippedLeadingPicture()) {
            fail(id, whyStopped);
            return;
        }
        InFlight sent = new InFlight(session.packets++, keyFrame, unit.isReference(), session.format);
        inFlight.put(id, sent);
        int error = session.context.decode(id, packet.data(), frame -> receive(session, frame));
        if (error < 0) {
            noteDamage(session, id, sent);
            if (inFlight.remove(id) != null) {
                fail(id, "it is damaged, or over " + ImageHeader.MAX_PIXELS + " pixels: " + Ffmpeg.errorText(error));
            }
        }
        Map.Entry<Long, InFlight> oldest = inFlight.firstEntry();
        if (oldest != null && session.packets - oldest.getValue().count() > MAX_PACKETS_AHEAD) {
            failUpTo(oldest.getKey() + 1);
        }
    }

    private void receive(Session session, AVFrame frame) {
        long id = frame.pts();
        InFlight packet = inFlight.remove(id);
        if (packet == null) {
            // A record with several pictures gives only its first.
            return;
        }
        StreamFormat format = session.orientation.next(frame, packet.format());
        boolean damaged = frame.decode_error_flags() != 0;
        if (packet.keyFrame()) {
            // Every frame that was sent before a key frame is also shown before it.
            failUpTo(id);
            // A key frame that is not intra-coded only starts a gradual refresh, which is complete by the next one.
            session.restartId = frame.pict_type() == AV_PICTURE_TYPE_I ? id : session.lastKeyId;
            session.lastKeyId = id;
            session.mayHaveLeadingPictures = false;
            session.damagedId = session.damagedId < session.restartId ? NONE : session.damagedId;
        }
        if (damaged) {
            noteDamage(session, id, packet);
            fail(id, "it is damaged");
        } else if (id > session.damagedId) {
            fail(id, AFTER_DAMAGE);
        } else if ((frame.flags() & AVFrame.AV_FRAME_FLAG_CORRUPT) != 0) {
            fail(id, "it refers to a frame that is missing");
        } else {
            results.add(new Decoded.Success(id, Picture.of(frame, format), session.restartId));
        }
    }

    /** A leading picture may fail for want of earlier frames, and does no harm: no later frame refers to it. */
    private static void noteDamage(Session session, long id, InFlight packet) {
        if (packet.reference() && (packet.keyFrame() || !session.mayHaveLeadingPictures)) {
            session.damagedId = Math.min(session.damagedId, id);
        }
    }

    private void fail(long id, String cause) {
        results.add(new Decoded.Failure(id, "the packet cannot be decoded: " + cause));
    }

    private void failUpTo(long id) {
        while (!inFlight.isEmpty() && inFlight.firstKey() < id) {
            fail(inFlight.pollFirstEntry().getKey(), "the decoder gave no picture for it");
        }
    }

    /** Gives the results of all packets that have none yet. Decoding then resumes only at a key frame. */
    public List<Decoded> drain() {
        stop(NO_KEY_FRAME_YET);
        return takeResults();
    }

    private void stop(String reason) {
        Session ended = session;
        if (ended != null) {
            ended.context.drain(frame -> receive(ended, frame));
            failUpTo(NONE);
        }
        close();
        whyStopped = reason;
    }

    private List<Decoded> takeResults() {
        List<Decoded> taken = results;
        results = new ArrayList<>();
        return taken;
    }

    /** The key frame from which a new decoder would give all results that are yet to come; empty between key frames. */
    public OptionalLong restartId() {
        return session == null ? OptionalLong.empty() : OptionalLong.of(session.restartId);
    }

    /** About how much native memory it holds. */
    public long bytes() {
        return session == null ? 0 : session.context.bytes();
    }

    /** Frees the native memory, and forgets the packets that have no result yet. Pictures already given stay valid. */
    @Override
    public void close() {
        if (session != null) {
            session.context.close();
        }
        session = null;
        inFlight.clear();
    }
}
