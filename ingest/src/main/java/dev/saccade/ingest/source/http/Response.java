package dev.saccade.ingest.source.http;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.net.Causes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.TruncatedChunkException;

/** An HTTP response whose body is still arriving. Every failure to read it is a {@link SourceException}. */
final class Response implements AutoCloseable {
    private static final Pattern CONTENT_RANGE = Pattern.compile("(?i)bytes[ =]+(\\d{1,18})-\\d+/(\\d{1,18}|\\*)");
    /** A petabyte: no file is this long. */
    private static final long MAX_SIZE = 1L << 50;

    private static final long MIN_MADE_UP_SIZE = 999_999_999;

    private final String url;
    private final HttpResponse head;
    private final Runnable abort;
    private final long beganNanos = System.nanoTime();
    private InputStream body;
    private volatile long waitedNanos;
    private volatile boolean readToEnd;

    Response(String url, HttpResponse head, InputStream body, Runnable abort) {
        this.url = url;
        this.head = head;
        this.body = body;
        this.abort = abort;
    }

    /** Where it came from, after redirects. It may hold secrets. */
    String url() {
        return url;
    }

    int status() {
        return head.getCode();
    }

    /** A header's value, or an empty string. */
    String header(String name) {
        Header header = head.getFirstHeader(name);
        return header == null ? "" : header.getValue().strip();
    }

    /** Where in the file the body starts, or -1 if the server did not answer with a range. */
    long rangeStart() {
        Matcher range = CONTENT_RANGE.matcher(header("Content-Range"));
        return status() == 206 && range.matches() ? Long.parseLong(range.group(1)) : -1;
    }

    /** The whole file's length, or -1 if the server gives none, or one of the huge numbers that stand for "endless". */
    long size() {
        String stated = status() == 206 ? header("Content-Range").replaceFirst(".*/", "") : header("Content-Length");
        long size = stated.matches("\\d{1,18}") ? Long.parseLong(stated) : -1;
        return size == Integer.MAX_VALUE || size == 0xFFFF_FFFFL || size > MAX_SIZE ? -1 : size;
    }

    /** Reads at least one byte, or returns -1 at the end. */
    int read(byte[] buffer, int length) {
        long started = System.nanoTime();
        try {
            int count = body.read(buffer, 0, length);
            readToEnd = count < 0;
            return count;
        } catch (IOException e) {
            throw failure(e);
        } finally {
            addWait(started);
        }
    }

    /** Reads this many bytes, or fewer at the end. */
    byte[] read(int length) {
        long started = System.nanoTime();
        try {
            return body.readNBytes(length);
        } catch (IOException e) {
            throw failure(e);
        } finally {
            addWait(started);
        }
    }

    private synchronized void addWait(long startedNanos) {
        waitedNanos += System.nanoTime() - startedNanos;
    }

    /** The time since its headers came. */
    long elapsedNanos() {
        return System.nanoTime() - beganNanos;
    }

    /** How long reading the body has had to wait for the server. */
    long waitedNanos() {
        return waitedNanos;
    }

    /** Whether the body was read to an end that the server announced, and not just until the connection closed. */
    boolean isComplete() {
        return readToEnd
                && (size() >= 0
                        || header("Transfer-Encoding").toLowerCase(Locale.ROOT).contains("chunked"));
    }

    /**
     * Whether the stated length shows that this is a file. Some cameras state a made-up length, such as 999999999, for
     * a stream with no end; unlike a server of large files, they do not answer with a range.
     */
    boolean hasFileLength() {
        return size() >= 0 && (rangeStart() >= 0 || size() < MIN_MADE_UP_SIZE);
    }

    /** Reads the rest of the body, which {@code what} names if it is too long. */
    byte[] readAll(String what, int maxMegabytes) {
        byte[] bytes = read((maxMegabytes << 20) + 1);
        if (bytes.length > maxMegabytes << 20) {
            throw new SourceException(what + " is over " + maxMegabytes + " MB");
        }
        return bytes;
    }

    /** Puts back bytes that were just read. */
    void unread(byte[] bytes) {
        body = new SequenceInputStream(new ByteArrayInputStream(bytes), body);
    }

    private static SourceException failure(IOException error) {
        return new SourceException(
                error instanceof ConnectionClosedException || error instanceof TruncatedChunkException
                        ? "the server closed the connection early"
                        : Causes.of(error));
    }

    /** Drops the connection unless the body was read to its end. Any thread may call it. */
    @Override
    public void close() {
        abort.run();
    }
}
