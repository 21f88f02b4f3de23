package dev.saccade.ingest.source.http;

import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.video.ByteInput;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A file on a server that takes range requests. A seek is a new request, and so is a connection that the server has
 * dropped, as it does with one that back-pressure leaves idle.
 */
final class RangeReader implements ByteInput {
    /** Reading past a gap of up to this size is quicker than a new request. */
    private static final int MAX_SKIP_BYTES = 256 << 10;
    /** Requests in a row that may fail without giving a byte. */
    private static final int MAX_ATTEMPTS = 3;

    private final HttpSession session;
    private final String url;
    private final long size;
    private final String version;
    private @Nullable Response response;
    private long responsePosition;

    /**
     * {@code first} is the response to a request for the whole file; {@code url} is that request's, before redirects.
     */
    RangeReader(HttpSession session, String url, Response first) {
        this.session = session;
        this.url = url;
        size = first.size();
        version = versionOf(first);
        response = first;
    }

    private static String versionOf(Response response) {
        return response.size() + " " + response.header("ETag") + " " + response.header("Last-Modified");
    }

    @Override
    public int read(long position, byte[] buffer, int length) {
        if (position >= size) {
            return -1;
        }
        for (int attempt = 1; ; attempt++) {
            try {
                int count = responseAt(position).read(buffer, length);
                if (count < 0) {
                    throw new SourceException("the server closed the connection early");
                }
                responsePosition += count;
                return count;
            } catch (SourceException e) {
                close();
                if (attempt > MAX_ATTEMPTS || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
        }
    }

    private Response responseAt(long position) {
        long gap = position - responsePosition;
        if (response != null && gap > 0 && gap <= MAX_SKIP_BYTES) {
            responsePosition += response.read((int) gap).length;
        }
        if (response == null || responsePosition != position) {
            close();
            response = session.get(url, Map.of("Range", "bytes=" + position + "-"));
            responsePosition = position;
            if (response.rangeStart() != position || !versionOf(response).equals(version)) {
                throw new SourceException("the file changed on the server while it was being read");
            }
        }
        return response;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void close() {
        if (response != null) {
            response.close();
            response = null;
        }
    }
}
