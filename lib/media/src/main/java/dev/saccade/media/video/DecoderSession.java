package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.AV_PICTURE_TYPE_I;

import dev.saccade.media.ImageHeader;
import dev.saccade.media.video.AccessUnit.Kind;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.jspecify.annotations.Nullable;

/** One of FFmpeg's decoders and what is known of its packets, from a key frame until a {@link StreamDecoder} ends it. */
final class DecoderSession implements AutoCloseable {
    /** No encoder sends a frame this many packets ahead of its turn, so the decoder must have dropped it. */
    private static final int MAX_PACKETS_AHEAD = 64;

    private final VideoCodec codec;
    private final byte[] sps;
    private final OptionalInt refreshFrames;
    private final CodecContext context;
    private final Consumer<Decoded> results;
    private final FrameNumChecker frameNums = new FrameNumChecker();
    private final OrientationTracker orientation = new OrientationTracker();
    private final DamageTracker damage = new DamageTracker();
    /** By id, the packets whose pictures have not come out. */
    private final NavigableMap<Long, InFlight> inFlight = new TreeMap<>();

    private StreamFormat format = StreamFormat.NONE;
    private @Nullable Long sequence;
    private long packets;
    private int keyFrames;
    private long restartId;
    /** The last key frame that has come out. */
    private long lastKeyId;
    /** Whether the first key frame is yet to come out, and frames that refer to earlier ones may follow it. */
    private boolean mayHaveLeadingPictures;
    /** Whether the last picture depends on a frame that the decoder has not had, and will go on doing so. */
    private boolean missesReference;
    /** The last packet that was refused or passed over, and for whose picture there is no need to wait. */
    private long noPictureId = -1;
    /** Null unless this is H.265 that has had no intra-coded key frame. */
    private @Nullable GradualRefresh refresh;

    /** {@code fault} says why the packet's own picture cannot be used. */
    private record InFlight(
            long count,
            boolean keyFrame,
            boolean hole,
            @Nullable String fault,
            StreamFormat format) {}

    /** Starts at a key frame, which is still to be sent. {@code before} is the session that it follows without a break. */
    DecoderSession(
            long id, VideoPacket packet, AccessUnit unit, @Nullable DecoderSession before, Consumer<Decoded> results) {
        this.results = results;
        codec = packet.codec();
        sps = unit.first(Kind.SPS).orElseThrow().bytes();
        refreshFrames = unit.recoveryFrames();
        context = new CodecContext(codec);
        if (before != null) {
            context.setEncoderVersion(before.context.encoderVersion());
        }
        restartId = id;
        lastKeyId = id;
        mayHaveLeadingPictures = !unit.isIdr();
        countMissing(packet, unit);
    }

    /** Notes the next packet, and says whether it is of the same stream, with no loss before it that cannot be concealed. */
    boolean accept(long id, VideoPacket packet, AccessUnit unit) {
        boolean keyFrame = packet.canStartDecoding();
        boolean newParameters = keyFrame
                && unit.isRandomAccessPoint()
                && !Arrays.equals(unit.first(Kind.SPS).orElseThrow().bytes(), sps);
        if (packet.codec() != codec || newParameters) {
            return false;
        }
        long missing = countMissing(packet, unit);
        return missing == 0 || (missing > 0 && codec == VideoCodec.H264 && !keyFrame && damage.conceal(id, missing));
    }

    /** Negative if the sequence has gone back. The H.265 decoder notices a missing reference frame by itself. */
    private long countMissing(VideoPacket packet, AccessUnit unit) {
        long skipped = packet.sequence() == null || sequence == null ? 0 : packet.sequence() - 1 - sequence;
        sequence = packet.sequence();
        return codec == VideoCodec.H264 && skipped >= 0 ? Math.max(skipped, frameNums.advance(unit)) : skipped;
    }

    /**
     * Whether a new session should take over at this key frame. One does at every IDR frame, so that concealment is
     * repeatable. A gradual refresh of H.265 is a worse start than any pictures but wrecked ones.
     */
    boolean endsAt(AccessUnit keyFrame) {
        boolean inexact = codec == VideoCodec.H265 && !keyFrame.isRandomAccessPoint();
        return keyFrame.isIdr() || (inexact && (damage.hasWreckage() || missesReference));
    }

    /** Decodes a packet, and says whether all of its picture could be. {@link #receive} must follow. */
    boolean send(long id, VideoPacket packet, AccessUnit unit) {
        boolean keyFrame = packet.canStartDecoding();
        if (keyFrame) {
            damage.keyFrame(id, ++keyFrames == 1 && unit.isIdr());
            format = packet.format();
            context.holdBackAtLeast(format.reorderDepth());
        }
        return decode(id, packet, unit, keyFrame);
    }

    /** Decodes a key frame that has a hole as any other frame, if the pictures so far can fill it; and says so. */
    boolean concealKeyFrame(long id, VideoPacket packet, AccessUnit unit) {
        // Decoding it counts the hole.
        boolean possible = codec == VideoCodec.H264
                && damage.canConceal(DamageTracker.KEY_FRAME_WEIGHT)
                && damage.conceal(id, DamageTracker.KEY_FRAME_WEIGHT - DamageTracker.H264_HOLE_WEIGHT);
        if (possible) {
            decode(id, packet, unit, false);
        }
        return possible;
    }

    private boolean decode(long id, VideoPacket packet, AccessUnit unit, boolean keyFrame) {
        boolean leading = keyFrames == 1 && unit.isSkippedLeadingPicture();
        CodecContext.Outcome outcome = leading
                ? new CodecContext.Outcome(0, false)
                : context.send(id, packet.data(), packet.incomplete() && !keyFrame);
        boolean whole = outcome.error() == 0 && !outcome.hole();
        // A leading picture may fail for want of earlier frames, and does no harm: no later frame refers to it.
        boolean spreads =
                packet.incomplete() || (!whole && unit.isReference() && (keyFrame || !mayHaveLeadingPictures));
        // A decoder's first picture has none before it to be filled from, and H.265 is filled only if that is asked
        // for.
        boolean filled = codec == VideoCodec.H264 ? whole || !keyFrame : whole && !keyFrame;
        int weight =
                codec == VideoCodec.H265 ? DamageTracker.H265_HOLE_WEIGHT : whole ? 1 : DamageTracker.H264_HOLE_WEIGHT;
        boolean concealed = filled && (spreads ? damage.conceal(id, weight) : damage.canConceal(1));
        if (spreads && !concealed) {
            damage.wreck(id);
        }
        String fault = null;
        if (leading) {
            fault = "it refers to frames before the first key frame";
        } else if (outcome.error() < 0) {
            fault = "it is damaged, or over " + ImageHeader.MAX_PIXELS + " pixels: "
                    + Ffmpeg.errorText(outcome.error());
        } else if (!concealed && (spreads || !whole)) {
            fault = "it is damaged";
        }
        inFlight.put(id, new InFlight(packets++, keyFrame, !whole, fault, format));
        if (leading || outcome.error() < 0) {
            noPictureId = id;
        }
        return whole;
    }

    /** Gives the results that the last packet has made due. */
    void receive() {
        context.receive(this::take);
        if (inFlight.containsKey(noPictureId)) {
            failWithoutPicture(noPictureId);
        }
        Map.Entry<Long, InFlight> oldest = inFlight.firstEntry();
        if (oldest != null && packets - oldest.getValue().count() > MAX_PACKETS_AHEAD) {
            failWithoutPicture(oldest.getKey());
        }
    }

    private void take(AVFrame frame) {
        long id = frame.pts();
        InFlight packet = inFlight.remove(id);
        if (packet == null) {
            // A record with several pictures gives only its first.
            return;
        }
        StreamFormat shown = orientation.next(frame, packet.format());
        if (packet.keyFrame()) {
            passKeyFrame(id, frame);
        }
        String fault = packet.fault() != null ? packet.fault() : inheritedFault(id, frame);
        boolean damaged = packet.hole() || damage.isConcealed(id) || refresh != null;
        results.accept(
                fault != null
                        ? Decoded.Failure.of(id, fault)
                        : new Decoded.Success(id, Picture.of(frame, shown), restartId, damaged));
    }

    private void passKeyFrame(long id, AVFrame frame) {
        // Every frame that was sent before a key frame is also shown before it.
        failUpTo(id);
        if (frame.pict_type() == AV_PICTURE_TYPE_I) {
            restartId = id;
            refresh = null;
        } else if (codec == VideoCodec.H264) {
            // It only starts a gradual refresh, which is complete by the next one.
            restartId = lastKeyId;
        } else if (id == restartId) {
            // A refresh of H.265 is not exact, so the pictures will depend on this start for as long as they last.
            refresh = new GradualRefresh(frame, refreshFrames);
        } else if (refresh != null) {
            refresh.end();
        }
        lastKeyId = id;
        mayHaveLeadingPictures = false;
        damage.restartAt(restartId);
    }

    /** What is wrong with a picture because of the frames that it refers to, if anything. */
    private @Nullable String inheritedFault(long id, AVFrame frame) {
        if (damage.isWrecked(id)) {
            return "a packet since the last key frame is damaged";
        } else if (refresh != null) {
            boolean usable = refresh.isRefreshed(frame);
            missesReference = refresh.hasFailed();
            return usable ? null : "its key frame is missing, and no gradual refresh has yet filled the picture";
        }
        missesReference = (frame.flags() & AVFrame.AV_FRAME_FLAG_CORRUPT) != 0;
        return missesReference ? "it refers to a frame that is missing" : null;
    }

    private void failUpTo(long id) {
        while (!inFlight.isEmpty() && inFlight.firstKey() < id) {
            failWithoutPicture(inFlight.firstKey());
        }
    }

    private void failWithoutPicture(long id) {
        String fault = Objects.requireNonNull(inFlight.remove(id)).fault();
        results.accept(Decoded.Failure.of(id, Objects.requireNonNullElse(fault, "the decoder gave no picture for it")));
    }

    /** Gives the results of all packets that have none yet. Nothing can be decoded afterwards. */
    void drain() {
        context.drain(this::take);
        failUpTo(Long.MAX_VALUE);
    }

    /** See {@link StreamDecoder#restartId}. */
    long restartId() {
        return restartId;
    }

    long bytes() {
        return context.bytes();
    }

    @Override
    public void close() {
        context.close();
    }
}
