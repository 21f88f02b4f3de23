package dev.saccade.sink.viewer;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Trace;
import dev.saccade.sink.output.FrameImage;
import dev.saccade.sink.output.FrameSize;
import dev.saccade.sink.output.Result;
import dev.saccade.sink.output.StillImages;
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

    /** A mask that is gone, or cannot be read, gives a snapshot with only the frame's figures. */
    Made make(LiveFrame shown, int side) {
        Result result = shown.result();
        byte[] mask = result.mask();
        FrameSize size = mask == null ? null : StillImages.sizeOf(mask);
        if (mask == null || size == null) {
            return make(shown, null, null, DETAIL_SIDE);
        }
        FrameImage frame = result.image().get().orElse(null);
        if (frame instanceof FrameImage.File file && file.bytes().length + mask.length <= MAX_UNSCALED_BYTES) {
            return make(shown, file.bytes(), mask, DETAIL_SIDE);
        }
        return make(
                shown,
                frame == null ? null : stills().imageJpeg(frame, size.within(side)),
                mask.length > MAX_UNSCALED_BYTES / 2 ? StillImages.maskPng(mask, size.within(side)) : mask,
                side);
    }

    private Made make(LiveFrame shown, byte @Nullable [] image, byte @Nullable [] mask, int side) {
        Result result = shown.result();
        byte[] traceJson = result.trace().get().orElse(new byte[0]);
        Snapshot snapshot = new Snapshot(
                ++sequence,
                shown.epoch(),
                shown.position(),
                result.timings().frame(),
                result.headers().run(),
                new Snapshot.Time(result.headers().captureNs(), result.publishedMs(), null, null),
                image,
                false,
                mask,
                readTrace(traceJson),
                result.classes(),
                result.timings(),
                shown.stats().orElse(null),
                shown.outlines(),
                null);
        return new Made(snapshot, side, LiveFrame.bytesOf(image, mask, traceJson));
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
