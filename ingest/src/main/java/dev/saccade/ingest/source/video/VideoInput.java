package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avutil.AV_NOPTS_VALUE;
import static org.bytedeco.ffmpeg.global.avutil.av_q2d;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.FrameSelector.Timed;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.media.video.StreamFormat;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.jspecify.annotations.Nullable;

/** The packets of a recording or of one connection to a camera, at the pace at which they are due, and their times. */
final class VideoInput implements AutoCloseable {
    /** A muxer moves a timestamp that stands still on by one tick, which is at most a millisecond. */
    private static final double MIN_STEP_SECONDS = 0.0015;

    private final String name;
    private final Demuxer demuxer;
    private final FrameSelector selector;
    private final StreamFormat format;
    private final long expectedFrames;
    private final double secondsPerTick;
    private final @Nullable JitterBuffer jitterBuffer;
    private long frames;
    private long lostFrames;
    private long liveTimestampNs;
    private double firstSeconds;
    private double captureSeconds;

    /** Takes over the demuxer. {@code name} is what messages call a recording. */
    VideoInput(CameraSpec camera, String name, Demuxer demuxer) {
        this.name = name;
        this.demuxer = demuxer;
        selector = camera.selector();
        format = ContainerFormat.of(demuxer.stream());
        expectedFrames =
                demuxer.isLive() ? 0 : selector.expected(demuxer.stream().nb_frames(), demuxer.frameRate());
        secondsPerTick = av_q2d(demuxer.stream().time_base());
        jitterBuffer = demuxer.isLive() && demuxer.isRemote() && demuxer.hasTimestamps()
                ? new JitterBuffer(camera.id(), demuxer)
                : null;
    }

    /** Reads the next packet. Returns false at the end, or once no more frames are wanted. */
    boolean read(AVPacket packet) {
        return !selector.isExhausted() && (jitterBuffer == null ? demuxer.read(packet) : jitterBuffer.read(packet));
    }

    /**
     * Takes the next frame in display order.
     *
     * @param timestamp in the stream's time base, or {@code AV_NOPTS_VALUE}
     * @param arrivalNs by {@link TimeSource#wallClockNs}, which is a live frame's capture time
     */
    Timed nextFrame(long timestamp, long arrivalNs) {
        frames++;
        double seconds = timestamp == AV_NOPTS_VALUE ? Double.NaN : timestamp * secondsPerTick;
        if (!isLive()) {
            long captureNs = recordedNs(seconds);
            return new Timed(selector.next(captureNs), captureNs);
        }
        boolean stamped = demuxer.hasTimestamps() && !Double.isNaN(seconds);
        // Without a timestamp the camera's clock stands still, so the arrival counts.
        liveTimestampNs = stamped ? Math.round(seconds * 1e9) : liveTimestampNs;
        return new Timed(selector.next(liveTimestampNs, arrivalNs), arrivalNs);
    }

    /** The same for a frame that cannot be decoded. It keeps its number, so that the frames after it keep theirs. */
    Timed nextLostFrame(long timestamp, long arrivalNs) {
        lostFrames++;
        return nextFrame(timestamp, arrivalNs);
    }

    /**
     * A frame's time since the recording's first. A raw stream has no timestamps, and those of files that were joined
     * may jump back, and a broken recorder's stand still; such a frame is placed one frame period after the one before.
     */
    private long recordedNs(double seconds) {
        if (frames == 1) {
            firstSeconds = seconds;
        } else {
            double sinceFirst = seconds - firstSeconds;
            captureSeconds = sinceFirst > captureSeconds + MIN_STEP_SECONDS
                    ? sinceFirst
                    : captureSeconds + 1 / demuxer.frameRate();
        }
        return Math.round(captureSeconds * 1e9);
    }

    /** At the end, throws if a recording was cut short, had no frames, or had some that could not be read. */
    void requireComplete(int undecodable) {
        if (isLive() || selector.isExhausted() || Thread.currentThread().isInterrupted()) {
            return;
        } else if (demuxer.endedEarly()) {
            String cause = demuxer.transferFailure();
            throw new SourceException(name + " is cut short or damaged" + (cause == null ? "" : " (" + cause + ")")
                    + "; it gave " + (frames - lostFrames) + " good frames");
        } else if (undecodable > 0 || frames == 0) {
            throw undecodable(name, frames - lostFrames, undecodable);
        }
    }

    static SourceException undecodable(String name, long good, long bad) {
        return new SourceException(name + " gave " + good + " good frames, and " + bad + " that could not be decoded");
    }

    StreamFormat format() {
        return format;
    }

    boolean isLive() {
        return demuxer.isLive();
    }

    long expectedFrames() {
        return expectedFrames;
    }

    @Override
    public void close() {
        if (jitterBuffer != null) {
            jitterBuffer.close();
        }
        demuxer.close();
    }
}
