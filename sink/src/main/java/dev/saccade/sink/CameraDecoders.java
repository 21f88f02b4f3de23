package dev.saccade.sink;

import dev.saccade.media.MemoryPool;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.SeekingDecoder;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a video decoder for each camera, within a limit of memory. A camera whose decoder was closed loses nothing,
 * but its next picture is decoded from the key frame.
 */
final class CameraDecoders implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CameraDecoders.class);
    /** A decoder's tables take about this much, however small its pictures are. */
    private static final long BASE_BYTES = 1 << 20;

    private final MemoryPool.Quota memory;
    private final MemoryPool<Stream, SeekingDecoder, RuntimeException> pool;
    private boolean warned;

    /** A camera's packets on one partition. */
    record Stream(int partition, String camera) {}

    CameraDecoders(MemoryPool.Quota memory, LongSupplier nanoClock) {
        this.memory = memory;
        pool = new MemoryPool<>(memory, SeekingDecoder::close, nanoClock);
    }

    /** Empty if a packet that the picture needs is gone. The caller closes the picture. */
    Optional<Picture> picture(Stream stream, SeekingDecoder.Request request, SeekingDecoder.Packets packets) {
        SeekingDecoder decoder = Objects.requireNonNullElseGet(pool.get(stream), SeekingDecoder::new);
        try {
            return decoder.picture(request, packets);
        } finally {
            keep(stream, decoder);
        }
    }

    private void keep(Stream stream, SeekingDecoder decoder) {
        int closed = pool.put(stream, decoder, BASE_BYTES + decoder.bytes());
        if (closed > 0 && !warned) {
            warned = true;
            LOG.warn(
                    "the video decoders of {} cameras take over {} MB, so some must start again at a key frame for each"
                            + " picture, which is slow; --no-overlay needs no decoder",
                    pool.size() + closed,
                    memory.maxBytes() >> 20);
        }
    }

    /** Closes a stream's decoder, if it has one. */
    void release(Stream stream) {
        pool.close(stream);
    }

    void releaseIdle() {
        pool.closeIdle();
    }

    @Override
    public void close() {
        pool.closeAll();
    }
}
