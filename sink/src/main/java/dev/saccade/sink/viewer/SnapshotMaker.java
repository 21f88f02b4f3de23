package dev.saccade.sink.viewer;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Trace;
import dev.saccade.sink.output.FrameImage;
import dev.saccade.sink.output.FrameSize;
import dev.saccade.sink.output.Result;
import dev.saccade.sink.output.StillImages;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes snapshots of a live viewer's results. Only the sink's thread may use it, since it fetches their images. */
final class SnapshotMaker implements AutoCloseable {
    /** As wide as the page draws one camera. */
    static final int DETAIL_SIDE = 1280;

    /** An image file and mask that are larger than this together are scaled down for the page. */
    private static final int MAX_UNSCALED_BYTES = 4 << 20;

    private @Nullable StillImages stills;
    private long sequence;

    /** A snapshot, the longest side of a view that it is good for, and the memory that it takes. */
    record Made(Snapshot snapshot, int side, long bytes) {}

    /** Empty if the result has no mask that can be read. */
    Optional<Made> make(Result result, long position, int side) {
        byte[] mask = result.mask();
        FrameSize size = mask == null ? null : StillImages.sizeOf(mask);
        if (mask == null || size == null) {
            return Optional.empty();
        }
        FrameImage frame = result.image().get().orElse(null);
        byte[] image = frame instanceof FrameImage.File file ? file.bytes() : null;
        boolean asPublished = image != null && image.length + mask.length <= MAX_UNSCALED_BYTES;
        if (!asPublished) {
            image = frame == null ? null : stills().imageJpeg(frame, size.within(side));
            mask = mask.length > MAX_UNSCALED_BYTES / 2 ? StillImages.maskPng(mask, size.within(side)) : mask;
        }
        if (mask == null) {
            return Optional.empty();
        }
        byte[] traceJson = result.trace().get().orElse(new byte[0]);
        Snapshot snapshot = new Snapshot(
                ++sequence,
                position,
                result.timings().frame(),
                result.headers().run(),
                image,
                false,
                mask,
                readTrace(traceJson),
                result.classes(),
                result.timings().hints(),
                null);
        return Optional.of(new Made(
                snapshot,
                asPublished ? DETAIL_SIDE : side,
                (long) mask.length + traceJson.length + (image == null ? 0 : image.length)));
    }

    /** Made when it is first needed, because it loads native libraries. */
    private StillImages stills() {
        if (stills == null) {
            stills = new StillImages();
        }
        return stills;
    }

    private static @Nullable Trace readTrace(byte[] json) {
        try {
            return json.length == 0 ? null : Json.read(json, Trace.class);
        } catch (IllegalArgumentException notOurs) {
            return null;
        }
    }

    @Override
    public void close() {
        if (stills != null) {
            stills.close();
            stills = null;
        }
    }
}
