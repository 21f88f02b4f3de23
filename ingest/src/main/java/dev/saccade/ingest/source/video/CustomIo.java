package dev.saccade.ingest.source.video;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.net.Causes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVFormatContext.Io_close2_AVFormatContext_AVIOContext;
import org.bytedeco.ffmpeg.avformat.AVFormatContext.Io_open_AVFormatContext_PointerPointer_BytePointer_int_PointerPointer;
import org.bytedeco.ffmpeg.avformat.AVIOContext;
import org.bytedeco.ffmpeg.avformat.Read_packet_Pointer_BytePointer_int;
import org.bytedeco.ffmpeg.avformat.Seek_Pointer_long_int;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVDictionaryEntry;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.jspecify.annotations.Nullable;

/**
 * Lets one FFmpeg demuxer read through Java instead of through its own protocols.
 *
 * <p>JavaCPP has room for only a few callbacks, so all demuxers share one of each kind. FFmpeg hands each callback an
 * "opaque" pointer, whose address identifies the stream. No exception may leave a callback: a failure is kept for
 * {@link #failure}, which also catches those that a demuxer would pass over, such as a missing HLS segment.
 */
public final class CustomIo implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int SEEK_SET = 0;
    private static final Map<Long, Stream> STREAMS = new ConcurrentHashMap<>();

    private static final Read_packet_Pointer_BytePointer_int READ = new Read_packet_Pointer_BytePointer_int() {
        @Override
        public int call(Pointer opaque, BytePointer target, int length) {
            return streamOf(opaque).read(target, length);
        }
    };
    private static final Seek_Pointer_long_int SEEK = new Seek_Pointer_long_int() {
        @Override
        public long call(Pointer opaque, long offset, int whence) {
            return streamOf(opaque).seek(offset, whence);
        }
    };

    @SuppressWarnings("rawtypes") // As JavaCPP declares it.
    private static final Io_open_AVFormatContext_PointerPointer_BytePointer_int_PointerPointer OPEN =
            new Io_open_AVFormatContext_PointerPointer_BytePointer_int_PointerPointer() {
                @Override
                public int call(
                        AVFormatContext format,
                        PointerPointer result,
                        BytePointer url,
                        int flags,
                        PointerPointer options) {
                    return streamOf(format.opaque()).owner().open(result, url, options);
                }
            };

    private static final Io_close2_AVFormatContext_AVIOContext CLOSE = new Io_close2_AVFormatContext_AVIOContext() {
        @Override
        public int call(AVFormatContext format, AVIOContext context) {
            streamOf(context.opaque()).close();
            return 0;
        }
    };

    private final Stream main;
    private final @Nullable Links links;
    private volatile @Nullable String failure;

    /** Opens the URLs that a playlist names. */
    public interface Links {
        /** {@code options} are those that FFmpeg would have given to its own protocol. */
        ByteInput open(String url, Map<String, String> options);
    }

    /** Takes over the input. Without {@code links}, FFmpeg opens other URLs itself, as far as its whitelist allows. */
    public CustomIo(ByteInput input, boolean seekable, @Nullable Links links) {
        this.links = links;
        main = new Stream(input, seekable);
    }

    private static Stream streamOf(Pointer opaque) {
        return Objects.requireNonNull(STREAMS.get(opaque.address()));
    }

    /** Call this before the context is opened, and close this after the context. */
    void attachTo(AVFormatContext format) {
        format.pb(main.context);
        if (links != null) {
            format.opaque(main.opaque).io_open(OPEN).io_close2(CLOSE);
        }
    }

    /** The bytes, if they can be read from anywhere. */
    Optional<ByteInput> seekableInput() {
        return main.context.seekable() != 0 ? Optional.of(main.input) : Optional.empty();
    }

    /** Why a transfer failed, or null if none has. */
    @Nullable
    String failure() {
        return failure;
    }

    private int open(PointerPointer<?> result, BytePointer url, @Nullable PointerPointer<?> options) {
        if (failure != null) {
            return AVERROR_EXIT;
        }
        try {
            ByteInput input = Objects.requireNonNull(links).open(url.getString(UTF_8), toMap(options));
            result.put(0, new Stream(input, true).context);
            return 0;
        } catch (RuntimeException | OutOfMemoryError e) {
            return failed(e);
        }
    }

    private static Map<String, String> toMap(@Nullable PointerPointer<?> options) {
        Map<String, String> map = new HashMap<>();
        Pointer pointer = options == null || options.isNull() ? null : options.get(0);
        if (pointer != null) {
            AVDictionary dictionary = new AVDictionary(pointer);
            for (AVDictionaryEntry entry = av_dict_iterate(dictionary, null);
                    entry != null;
                    entry = av_dict_iterate(dictionary, entry)) {
                map.put(entry.key().getString(UTF_8), entry.value().getString(UTF_8));
            }
        }
        return map;
    }

    private int failed(Throwable error) {
        failure = error instanceof SourceException ? error.getMessage() : Causes.of(error);
        return AVERROR_EIO();
    }

    @Override
    public void close() {
        main.close();
    }

    private final class Stream {
        private final ByteInput input;
        private final BytePointer opaque = new BytePointer(1L);
        private final byte[] buffer = new byte[BUFFER_BYTES];
        private final AVIOContext context;
        private long position;

        Stream(ByteInput input, boolean seekable) {
            this.input = input;
            context = avio_alloc_context(
                    new BytePointer(av_malloc(BUFFER_BYTES)),
                    BUFFER_BYTES,
                    0,
                    opaque,
                    READ,
                    null,
                    seekable ? SEEK : null);
            STREAMS.put(opaque.address(), this);
        }

        CustomIo owner() {
            return CustomIo.this;
        }

        int read(BytePointer target, int length) {
            try {
                int count = input.read(position, buffer, Math.min(length, buffer.length));
                if (count < 0) {
                    return AVERROR_EOF;
                }
                target.put(buffer, 0, count);
                position += count;
                return count;
            } catch (RuntimeException | OutOfMemoryError e) {
                return failed(e);
            }
        }

        long seek(long offset, int whence) {
            if (whence == SEEK_SET && offset >= 0) {
                position = offset;
                return position;
            }
            return whence == AVSEEK_SIZE && input.size() >= 0 ? input.size() : AVERROR_ENOSYS();
        }

        void close() {
            STREAMS.remove(opaque.address());
            // FFmpeg may have replaced the buffer that it was given.
            av_free(context.buffer());
            avio_context_free(context);
            opaque.close();
            input.close();
        }
    }
}
