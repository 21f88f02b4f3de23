package dev.saccade.sink.output;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/**
 * A {@code timings.jsonl}. Its lines also record which frames are written, so a frame that is delivered again is not
 * added twice. The file is open only during a call, so thousands of cameras need no more file handles than one.
 */
final class TimingsFile {
    private final Path file;
    private final WrittenOffsets written;
    private long bytes;

    /**
     * Reads the lines that are not yet known, and removes half a line that a crash may have left at the end.
     *
     * @param knownBytes how much of the file need not be read
     * @param knownOffsets the frames in that part
     */
    TimingsFile(Path file, long knownBytes, Map<Integer, WrittenOffsets.Saved> knownOffsets) throws IOException {
        this.file = file;
        written = new WrittenOffsets(knownOffsets);
        try (SeekableByteChannel channel = Files.newByteChannel(file, CREATE, READ, WRITE)) {
            InputStream rest = new BufferedInputStream(Channels.newInputStream(channel.position(knownBytes)));
            bytes = knownBytes + readLines(rest);
            channel.truncate(bytes);
        }
    }

    /** Returns the number of bytes up to the last newline. */
    private long readLines(InputStream in) throws IOException {
        long length = 0;
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int next = in.read(); next >= 0; next = in.read()) {
                line.write(next);
                if (next == '\n') {
                    markWritten(Json.read(line.toByteArray(), Timings.class), 0);
                    length += line.size();
                    line.reset();
                }
            }
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " has been changed, so it cannot be continued: " + e.getMessage(), e);
        }
        return length;
    }

    private void markWritten(Timings timings, long watermark) {
        written.add(timings.sourcePartition(), timings.sourceOffset(), watermark);
    }

    boolean contains(Timings timings) {
        return written.contains(timings.sourcePartition(), timings.sourceOffset());
    }

    void append(Result result) throws IOException {
        byte[] line = Arrays.copyOf(result.json(), result.json().length + 1);
        line[line.length - 1] = '\n';
        Files.write(file, line, CREATE, APPEND);
        bytes += line.length;
        markWritten(result.timings(), result.watermark());
    }

    /** The length of the whole lines written. */
    long bytes() {
        return bytes;
    }

    WrittenOffsets written() {
        return written;
    }
}
