package dev.saccade.media.video;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decodes single pictures of one camera's stored video again, from their key frames. Asked in display order, it decodes
 * no packet twice, and none of a group of pictures from which nothing is asked.
 */
public final class SeekingDecoder implements AutoCloseable {
    private static final long STOPPED = Long.MAX_VALUE;

    /** What has come out of the decoder after the last picture that was asked for, in display order. */
    private final Deque<Decoded> ahead = new ArrayDeque<>();

    private StreamDecoder decoder = new StreamDecoder();
    /** The key frame at which the decoder started. */
    private long startOffset = STOPPED;
    /** The decoder has had the camera's packets below this offset. */
    private long nextOffset;
    /** That of the first packet. Packets of another run among them are from a second producer with the same id. */
    private @Nullable String run;

    /** A picture is the one of the packet at {@code offset}, when those from the key frame on are decoded. */
    public record Request(long offset, long keyOffset, long decodedOffset) {}

    /** One camera's packets. */
    @FunctionalInterface
    public interface Packets {
        /**
         * The first from the offset {@code first} to the offset {@code last}. For its first picture, a decoder asks
         * for the packets once and in their order.
         */
        Optional<StoredPacket> next(long first, long last);
    }

    /** Empty if a packet that the picture needs is gone. The caller closes the picture. */
    public Optional<Picture> picture(Request request, Packets packets) {
        Optional<Picture> picture = takeAhead(request.offset()).flatMap(SeekingDecoder::pictureOf);
        if (picture.isEmpty() && startOffset <= request.keyOffset() && request.keyOffset() <= nextOffset) {
            picture = decodeOn(request, packets);
        }
        if (picture.isEmpty()) {
            close();
            decoder = new StreamDecoder();
            startOffset = request.keyOffset();
            nextOffset = startOffset;
            run = null;
            picture = decodeOn(request, packets);
        }
        return picture;
    }

    private Optional<Picture> decodeOn(Request request, Packets packets) {
        Optional<Decoded> result = Optional.empty();
        while (result.isEmpty() && startOffset != STOPPED) {
            Optional<StoredPacket> next = nextOffset > request.decodedOffset()
                    ? Optional.empty()
                    : packets.next(nextOffset, request.decodedOffset());
            if (next.isPresent()) {
                StoredPacket packet = next.orElseThrow();
                run = Objects.requireNonNullElse(run, packet.run());
                if (packet.run().equals(run)) {
                    ahead.addAll(decoder.decode(packet.offset(), packet.packet()));
                }
                nextOffset = packet.offset() + 1;
            } else {
                ahead.addAll(decoder.drain());
                startOffset = STOPPED;
            }
            result = takeAhead(request.offset());
        }
        return result.flatMap(SeekingDecoder::pictureOf);
    }

    /** Removes a packet's result, and frees those before it, which nobody has asked for. */
    private Optional<Decoded> takeAhead(long offset) {
        while (!ahead.isEmpty() && ahead.element().id() != offset) {
            ahead.remove().close();
        }
        return Optional.ofNullable(ahead.poll());
    }

    private static Optional<Picture> pictureOf(Decoded decoded) {
        return decoded instanceof Decoded.Success success ? Optional.of(success.picture()) : Optional.empty();
    }

    /** About how much native memory it holds. */
    public long bytes() {
        long bytes = decoder.bytes();
        for (Decoded decoded : ahead) {
            bytes += pictureOf(decoded).map(Picture::bytes).orElse(0L);
        }
        return bytes;
    }

    @Override
    public void close() {
        decoder.close();
        ahead.forEach(Decoded::close);
        ahead.clear();
    }
}
