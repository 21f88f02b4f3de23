package dev.saccade.media.video;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avutil.*;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.bytedeco.ffmpeg.avutil.LogCallback;
import org.bytedeco.javacpp.BytePointer;

/**
 * FFmpeg's log, of which a process has one. Some faults are reported nowhere else, so its warnings are always made, and
 * this class decides which messages are printed.
 */
public final class FfmpegLog {
    private static final AtomicInteger PRINTED_LEVEL = new AtomicInteger(av_log_get_level());
    private static final ThreadLocal<Consumer<String>> LISTENER = new ThreadLocal<>();
    private static final LogCallback CALLBACK = new LogCallback() {
        @Override
        public void call(int level, BytePointer message) {
            Consumer<String> listener = LISTENER.get();
            if (listener != null) {
                listener.accept(message.getString(UTF_8));
            }
            if (level <= PRINTED_LEVEL.get()) {
                System.err.print(message.getString(UTF_8));
            }
        }
    };

    static {
        setLogCallback(CALLBACK);
    }

    private FfmpegLog() {}

    /** Prints the messages up to one of FFmpeg's levels. They can quote an address, password and all. */
    public static void printUpTo(int level) {
        PRINTED_LEVEL.set(level);
        av_log_set_level(Math.max(level, AV_LOG_WARNING));
    }

    /** Stops printing the messages above one of FFmpeg's levels. */
    public static void printAtMost(int level) {
        PRINTED_LEVEL.accumulateAndGet(level, Math::min);
    }

    /** Makes a call of FFmpeg, and gives the listener each message that it logs on this thread, warnings included. */
    public static int withListener(Consumer<String> listener, IntSupplier call) {
        av_log_set_level(Math.max(av_log_get_level(), AV_LOG_WARNING));
        LISTENER.set(listener);
        try {
            return call.getAsInt();
        } finally {
            LISTENER.remove();
        }
    }
}
