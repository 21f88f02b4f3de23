package dev.saccade.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.video.Ffmpeg;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOInterruptCB;
import org.bytedeco.ffmpeg.avformat.AVInputFormat;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.avutil.AVRational;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/** The packets of one video stream, from FFmpeg. Unlike JavaCV's grabber it takes no shared lock, and tells an error from the end. */
final class Demuxer implements AutoCloseable {
    private static final ThreadLocal<Long> DEADLINE = ThreadLocal.withInitial(() -> Long.MAX_VALUE);
    /** FFmpeg asks this, on the calling thread, while it waits. JavaCPP has room for few callbacks, so all share one. */
    private static final AVIOInterruptCB.Callback_Pointer GIVE_UP = new AVIOInterruptCB.Callback_Pointer() {
        @Override
        public int call(Pointer unused) {
            return Thread.currentThread().isInterrupted() || System.nanoTime() > DEADLINE.get() ? 1 : 0;
        }
    };
    /** A file's packets may end this much before the length in its header, through rounding and edit lists. */
    private static final double LENGTH_TOLERANCE_SECONDS = 0.5;

    private final AVFormatContext format;
    private final AVStream stream;
    private final @Nullable Duration timeout;
    private double reachedSeconds;
    private boolean cutShort;

    /** Opens an input. Every later wait for it is bounded by its timeout too. */
    Demuxer(Input input) {
        timeout = input.timeout();
        AVInputFormat device = null;
        if (input.device() != null) {
            org.bytedeco.ffmpeg.global.avdevice.avdevice_register_all();
            device = av_find_input_format(input.device());
        }
        format = avformat_alloc_context();
        format.interrupt_callback().callback(GIVE_UP);
        AVDictionary options = new AVDictionary(null);
        input.options().forEach((name, value) -> av_dict_set(options, name, value, 0));
        startWaiting();
        try (BytePointer url = new BytePointer(input.url(), UTF_8)) {
            // On failure FFmpeg frees the context.
            check(avformat_open_input(format, url, device, options));
        } finally {
            av_dict_free(options);
        }
        startWaiting();
        int found = avformat_find_stream_info(format, (PointerPointer<?>) null);
        int index = found < 0
                ? found
                : av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, (PointerPointer<?>) null, 0);
        if (index < 0 || (format.streams(index).disposition() & AV_DISPOSITION_ATTACHED_PIC) != 0) {
            close();
            throw found < 0 ? failure(found) : new SourceException("it holds no video");
        }
        stream = format.streams(index);
    }

    /**
     * What to open.
     *
     * @param device FFmpeg's name for a kind of local camera, if it is one
     * @param timeout how long it may stay silent; null for a file
     */
    record Input(
            String url,
            @Nullable String device,
            Map<String, String> options,
            @Nullable Duration timeout) {
        /** A file may not lead on to the network, as a playlist could; nor is its name a protocol or a pattern. */
        static Input file(Path path) {
            return new Input(
                    "file:" + path.toAbsolutePath(),
                    null,
                    Map.of("protocol_whitelist", "file", "pattern_type", "none"),
                    null);
        }

        @Override
        public String toString() {
            return "an input whose address may hold a password";
        }
    }

    private void startWaiting() {
        DEADLINE.set(timeout == null ? Long.MAX_VALUE : System.nanoTime() + timeout.toNanos());
    }

    AVStream stream() {
        return stream;
    }

    /** Frames a second, as best FFmpeg can tell. */
    double rate() {
        try (AVRational guess = av_guess_frame_rate(format, stream, null)) {
            return guess.num() > 0 && guess.den() > 0 ? av_q2d(guess) : 25;
        }
    }

    /** The shape of a frame's pixels: the container's word, or else the frame's. */
    double pixelAspect(AVFrame frame) {
        try (AVRational aspect = av_guess_sample_aspect_ratio(format, stream, frame)) {
            return aspect.num() > 0 && aspect.den() > 0 ? av_q2d(aspect) : 1;
        }
    }

    /** Reads the video's next whole packet, or returns false at the end. */
    boolean read(AVPacket packet) {
        startWaiting();
        while (true) {
            av_packet_unref(packet);
            int result = av_read_frame(format, packet);
            if (result == AVERROR_EOF) {
                return false;
            } else if (result < 0 && timeout == null) {
                cutShort = true;
                return false;
            }
            check(result);
            if (packet.pts() != AV_NOPTS_VALUE) {
                reachedSeconds = Math.max(
                        reachedSeconds,
                        (packet.pts() + packet.duration())
                                * av_q2d(format.streams(packet.stream_index()).time_base()));
            }
            boolean partial = (packet.flags() & AV_PKT_FLAG_CORRUPT) != 0 && timeout == null;
            cutShort |= partial;
            if (packet.stream_index() == stream.index() && !partial) {
                return true;
            }
        }
    }

    /** Whether a file that has been read to its end stopped before it should have. */
    boolean endedEarly() {
        boolean stated = format.duration_estimation_method() == AVFMT_DURATION_FROM_STREAM && reachedSeconds > 0;
        return cutShort
                || (stated
                        && (double) format.duration() / AV_TIME_BASE
                                > reachedSeconds + LENGTH_TOLERANCE_SECONDS + 2 / rate());
    }

    static void check(int result) {
        if (result < 0) {
            throw failure(result);
        }
    }

    private static SourceException failure(int code) {
        return new SourceException(code == AVERROR_EXIT ? "it sent nothing in time" : Ffmpeg.errorText(code));
    }

    @Override
    public void close() {
        startWaiting();
        avformat_close_input(format);
    }
}
