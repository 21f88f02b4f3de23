package dev.saccade.ingest.source.image;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.video.ByteInput;
import dev.saccade.ingest.source.video.CustomIo;
import dev.saccade.ingest.source.video.DemuxerInput;
import dev.saccade.ingest.source.video.VideoSources;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImagePages;
import java.time.Duration;
import java.util.Map;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** An image file with several frames or pages, as a recording. */
public final class PagesSource implements Source {
    private final CameraSpec camera;
    private final String name;
    private final ImagePages pages;
    private final long defaultPeriodNs;
    private final Mat pixels = new Mat();
    private int read;
    private long timeNs;

    private PagesSource(CameraSpec camera, String name, ImagePages pages, double framesPerSecond) {
        this.camera = camera;
        this.name = name;
        this.pages = pages;
        defaultPeriodNs = Math.round(1e9 / framesPerSecond);
    }

    /**
     * Opens a file that {@linkplain dev.saccade.media.ImageContent#hasSeveralFrames has several frames}. To FFmpeg,
     * animated GIF, PNG and AVIF files are video.
     *
     * @param name what messages call it
     * @param framesPerSecond for frames that have no duration of their own
     */
    public static Source open(CameraSpec camera, String name, byte[] file, BitDepth depth, double framesPerSecond) {
        try {
            return ImagePages.open(file, depth)
                    .<Source>map(pages -> new PagesSource(camera, name, pages, framesPerSecond))
                    .orElseGet(() -> VideoSources.open(
                            camera,
                            name,
                            new DemuxerInput("", null, Map.of("protocol_whitelist", "none"), null)
                                    .through(new CustomIo(ByteInput.of(file), true, null))));
        } catch (BadImageException e) {
            throw new SourceException("cannot read " + name + ": " + e.getMessage(), SourceException.Remedy.NONE);
        }
    }

    @Override
    public @Nullable SourceFrame next() {
        while (read < pages.count()
                && !camera.selector().isExhausted()
                && !Thread.currentThread().isInterrupted()) {
            long captureNs = timeNs;
            Duration shown = decodeNext();
            timeNs += shown.isZero() ? defaultPeriodNs : shown.toNanos();
            FrameSelector.Choice choice = camera.selector().next(captureNs);
            if (choice.selected()) {
                return SourceFrame.numbered(camera.id(), ImageCodec.encodeJpeg(pixels), captureNs, choice.number());
            }
        }
        return null;
    }

    private Duration decodeNext() {
        try {
            Duration shown = pages.next(pixels);
            read++;
            return shown;
        } catch (BadImageException e) {
            throw new SourceException(name + " gave " + read + " good frames, but " + e.getMessage(), e);
        }
    }

    @Override
    public long expectedFrames() {
        return pages.count();
    }

    @Override
    public void close() {
        pages.close();
        pixels.close();
    }
}
