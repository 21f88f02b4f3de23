package dev.saccade.ingest.source.http;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.video.ByteInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * A response that can be read only once, from start to end. A live stream is read straight from the connection. A
 * recording is {@linkplain #spool spooled}, so that it can be sought in, and so that back-pressure never leaves the
 * connection idle until the server drops it.
 */
final class SpooledResponse implements ByteInput {
    private final Response response;
    private @Nullable FileChannel spool;
    /** How many bytes were read before spooling began; they are not in the file. */
    private long spoolStart;

    /** Guarded by this, as are {@link #ended} and {@link #failure}. */
    private long received;

    private boolean ended;
    private @Nullable SourceException failure;

    SpooledResponse(Response response) {
        this.response = response;
    }

    /** From now on a thread copies the rest, as fast as it comes, to a temporary file. */
    void spool() {
        try {
            // On Unix this unlinks the file at once, and Windows deletes it with the process: no crash leaves it.
            FileChannel file = FileChannel.open(Files.createTempFile("saccade-", null), READ, WRITE, DELETE_ON_CLOSE);
            spool = file;
            spoolStart = received;
            Thread thread = new Thread(() -> copyTo(file), "saccade-download");
            thread.setDaemon(true);
            thread.start();
        } catch (IOException e) {
            throw diskFailure(e);
        }
    }

    private void copyTo(FileChannel file) {
        SourceException error = null;
        byte[] buffer = new byte[64 << 10];
        try {
            for (int count; (count = response.read(buffer, buffer.length)) >= 0; ) {
                for (ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, count); bytes.hasRemaining(); ) {
                    advance(file.write(bytes));
                }
            }
        } catch (IOException e) {
            error = diskFailure(e);
        } catch (SourceException e) {
            error = e;
        } finally {
            end(error);
        }
    }

    private synchronized void advance(int count) {
        received += count;
        notifyAll();
    }

    private synchronized void end(@Nullable SourceException error) {
        ended = true;
        failure = error;
        notifyAll();
    }

    @Override
    public int read(long position, byte[] buffer, int length) {
        if (spool == null) {
            int count = response.read(buffer, length);
            advance(Math.max(0, count));
            return count;
        }
        try {
            return awaitByte(position) ? spool.read(ByteBuffer.wrap(buffer, 0, length), position - spoolStart) : -1;
        } catch (IOException e) {
            throw diskFailure(e);
        }
    }

    /** Returns false if the download ended, whole, before this position. */
    private synchronized boolean awaitByte(long position) {
        try {
            while (received <= position && !ended) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SourceException("stopped", e);
        }
        if (received <= position && failure != null) {
            throw failure;
        }
        return received > position;
    }

    private static SourceException diskFailure(IOException error) {
        return new SourceException(
                "cannot keep the download in " + System.getProperty("java.io.tmpdir") + ": " + error,
                SourceException.Remedy.NONE);
    }

    @Override
    public long size() {
        return response.size();
    }

    @Override
    public void close() {
        response.close();
        try {
            if (spool != null) {
                spool.close();
            }
        } catch (IOException e) {
            throw diskFailure(e);
        }
    }
}
