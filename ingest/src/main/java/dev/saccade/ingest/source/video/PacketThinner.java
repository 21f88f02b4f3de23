package dev.saccade.ingest.source.video;

import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.VideoPacket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the packets that neither get a mask nor are needed by a frame that does: those that nothing refers to, and
 * those between the last frame with a mask and the next IDR frame. It numbers the rest in sequence.
 */
final class PacketThinner {
    /** When this much waits, it is passed on, so that no mask waits for a long run of packets to be decoded. */
    private static final int MAX_WAITING_BYTES = 4 << 20;

    private static final int MAX_WAITING_PACKETS = 256;

    /** Packets for decoding alone, which are needed only if a frame with a mask comes before the next IDR frame. */
    private final Deque<SourceFrame> waiting = new ArrayDeque<>();

    private final Deque<SourceFrame> ready = new ArrayDeque<>();
    private long waitingBytes;
    private long sequence;

    /**
     * Takes the next packet in decoding order.
     *
     * @param mayWait false if the packet is what lets a decoder give up a picture that someone is waiting for
     */
    void add(SourceFrame frame, PacketParser.Parsed parsed, boolean mayWait) {
        boolean decodeOnly = packet(frame).decodeOnly();
        if (parsed.idr()) {
            waiting.clear();
            waitingBytes = 0;
        } else if (decodeOnly && parsed.disposable() && !packet(frame).incomplete()) {
            return;
        }
        waiting.add(frame);
        waitingBytes += frame.image().length;
        if (!decodeOnly || !mayWait || waitingBytes > MAX_WAITING_BYTES || waiting.size() > MAX_WAITING_PACKETS) {
            release();
        }
    }

    private void release() {
        waiting.forEach(frame -> ready.add(frame.withPacket(packet(frame).withSequence(sequence++))));
        waiting.clear();
        waitingBytes = 0;
    }

    private static VideoPacket packet(SourceFrame frame) {
        return Objects.requireNonNull(frame.packet());
    }

    /** The next packet to publish, if there is one yet. */
    @Nullable
    SourceFrame poll() {
        return ready.poll();
    }
}
