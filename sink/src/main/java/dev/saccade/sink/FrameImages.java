package dev.saccade.sink;

import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.MemoryPool;
import dev.saccade.media.video.RecentPictures;
import dev.saccade.media.video.SeekingDecoder;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.sink.output.FrameImage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Gets a result's image when an output asks for it: from the processor in the same process if it is there, and
 * otherwise from the frames topic.
 */
final class FrameImages implements AutoCloseable {
    private final Cursors cursors;
    private final String topic;
    private final RecentPictures recent;
    private final CameraDecoders decoders =
            new CameraDecoders(new MemoryPool.Quota(MemoryPool.Quota.DECODER_BYTES_PER_THREAD), System::nanoTime);
    /** Those that hold an image just now. */
    private final List<LazyImage> loaded = new ArrayList<>();

    /**
     * How to get an image from the frames topic.
     *
     * @param video null for an image file
     * @param bitDepth at which the processor read a 16-bit file
     * @param jsonPointer where the record has the file, if it is JSON
     */
    record Location(
            CameraDecoders.Stream stream,
            long offset,
            SeekingDecoder.@Nullable Request video,
            int bitDepth,
            @Nullable String jsonPointer) {
        /** Reads a result's headers, or throws {@link IllegalArgumentException}. */
        static Location of(String camera, ResultPosition result, Headers headers) {
            long offset = result.sourceOffset();
            Long key = HeaderCodec.number(headers, FrameHeaders.KEY_OFFSET);
            long decoded = Objects.requireNonNullElse(HeaderCodec.number(headers, FrameHeaders.DECODED_OFFSET), offset);
            // Results that lack the header were read at 16 bits.
            Long bits = HeaderCodec.number(headers, FrameHeaders.BIT_DEPTH);
            return new Location(
                    new CameraDecoders.Stream(result.partition(), camera),
                    offset,
                    key == null ? null : new SeekingDecoder.Request(offset, key, decoded),
                    bits != null && BitDepth.isValid(bits) ? bits.intValue() : BitDepth.MAX_BITS,
                    HeaderCodec.text(headers, JsonFrames.IMAGE_POINTER));
        }
    }

    /** An image that is fetched once for all outputs, and again if it is asked for after {@link #release}. */
    final class LazyImage implements Supplier<Optional<FrameImage>> {
        private final Location location;
        private @Nullable FrameImage image;
        private boolean missing;

        private LazyImage(Location location) {
            this.location = location;
        }

        @Override
        public Optional<FrameImage> get() {
            if (image == null && !missing) {
                fetch(location).ifPresent(this::hold);
                missing = image == null;
            }
            return Optional.ofNullable(image);
        }

        private void hold(FrameImage fetched) {
            image = fetched;
            loaded.add(this);
        }

        /** Whether it was asked for, and retention had deleted it. */
        boolean isMissing() {
            return missing;
        }
    }

    FrameImages(Cursors cursors, String topic, RecentPictures recent) {
        this.cursors = cursors;
        this.topic = topic;
        this.recent = recent;
    }

    /** Reads nothing yet. It must be called for every result, so that the processor's pictures are freed. */
    LazyImage at(Location location) {
        LazyImage lazy = new LazyImage(location);
        if (location.video() != null) {
            recent.take(location.stream().partition(), location.offset())
                    .map(FrameImage.Video::new)
                    .ifPresent(lazy::hold);
        }
        return lazy;
    }

    private Optional<FrameImage> fetch(Location location) {
        CameraDecoders.Stream stream = location.stream();
        SeekingDecoder.Request video = location.video();
        if (video == null) {
            return cursors.images(topic, stream.partition())
                    .at(location.offset())
                    .map(value -> JsonFrames.imageIn(value, location.jsonPointer()))
                    .map(file ->
                            new FrameImage.File(ImageCodec.toEightBitPng(file, new BitDepth(location.bitDepth()))));
        }
        PacketCursor packets = cursors.packets(topic, stream.partition());
        Optional<FrameImage> image = decoders.picture(
                        stream, video, (first, last) -> packets.next(stream.camera(), first, last))
                .map(FrameImage.Video::new);
        packets.dropBefore(stream.camera(), video.keyOffset());
        return image;
    }

    /** Frees the images that have been given out. */
    void release() {
        for (LazyImage lazy : loaded) {
            if (lazy.image instanceof FrameImage.Video video) {
                video.picture().close();
            }
            lazy.image = null;
        }
        loaded.clear();
    }

    /** Frees the decoder of a camera that has sent its last frame. */
    void end(CameraDecoders.Stream stream) {
        decoders.release(stream);
    }

    void releaseIdleDecoders() {
        decoders.releaseIdle();
    }

    @Override
    public void close() {
        release();
        decoders.close();
    }
}
