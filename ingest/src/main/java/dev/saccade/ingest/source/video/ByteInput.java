package dev.saccade.ingest.source.video;

import dev.saccade.ingest.source.SourceException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Bytes that Java fetches and FFmpeg reads, through {@link CustomIo}. */
public interface ByteInput extends AutoCloseable {
    /**
     * Waits for at least one byte, and returns how many it has put at the start of the buffer, or -1 at the end.
     *
     * @param position where to read; unless the input is seekable, always just after the last read
     * @throws SourceException if the transfer failed
     */
    int read(long position, byte[] buffer, int length);

    /** The length in bytes, or -1 if it is not known. */
    long size();

    @Override
    default void close() {}

    /** A local file, for a few reads: it is opened for each. */
    static ByteInput of(File file) {
        return new ByteInput() {
            @Override
            public int read(long position, byte[] buffer, int length) {
                try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
                    in.seek(Math.min(position, in.length()));
                    return in.read(buffer, 0, length);
                } catch (IOException e) {
                    throw new SourceException(String.valueOf(e.getMessage()), e);
                }
            }

            @Override
            public long size() {
                return file.length();
            }
        };
    }

    static ByteInput of(byte[] bytes) {
        return new ByteInput() {
            @Override
            public int read(long position, byte[] buffer, int length) {
                if (position >= bytes.length) {
                    return -1;
                }
                int count = (int) Math.min(length, bytes.length - position);
                System.arraycopy(bytes, (int) position, buffer, 0, count);
                return count;
            }

            @Override
            public long size() {
                return bytes.length;
            }
        };
    }
}
