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
 * A file with a line of JSON for each frame. Its lines also record which frames are written, so a frame that is
 * delivered again is not added twice. The file is open only during a call, so thousands of cameras need no more file handles than one.
 */
final class JsonLinesFile {
    private final Path file;
    private final WrittenOffsets written;
    private long bytes;

    /**
     * The end of a file on disk.
     *
     * @param offsets by partition, the frames that need no further line
     */
    record Position(long bytes, Map<Integer, WrittenOffsets.Saved> offsets) {
        static final Position START = new Position(0, Map.of());

        /** False if the file has been cut or removed since. */
        boolean isWithin(Path file) throws IOException {
            return bytes <= (Files.exists(file) ? Files.size(file) : 0);
        }
    }

    /** The fields of a line that say which frame it is for. */
    record Line(int sourcePartition, long sourceOffset) {}

    /** Reads the lines after a position, and removes half a line that a crash may have left at the end. */
    JsonLinesFile(Path file, Position known) throws IOException {
        this.file = file;
        written = new WrittenOffsets(known.offsets());
        try (SeekableByteChannel channel = Files.newByteChannel(file, CREATE, READ, WRITE)) {
            InputStream rest = new BufferedInputStream(Channels.newInputStream(channel.position(known.bytes())));
            bytes = known.bytes() + readLines(rest);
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
                    Line read = Json.read(line.toByteArray(), Line.class);
                    written.add(read.sourcePartition(), read.sourceOffset(), 0);
                    length += line.size();
                    line.reset();
                }
            }
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " has been changed, so it cannot be continued: " + e.getMessage(), e);
        }
        return length;
    }

    boolean contains(Timings timings) {
        return written.contains(timings.sourcePartition(), timings.sourceOffset());
    }

    /** Adds a result's line, and returns its length. */
    int append(Result result, byte[] json) throws IOException {
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[line.length - 1] = '\n';
        Files.write(file, line, CREATE, APPEND);
        bytes += line.length;
        written.add(result.timings().sourcePartition(), result.timings().sourceOffset(), result.watermark());
        return line.length;
    }

    Position position() {
        return new Position(bytes, written.save());
    }

    WrittenOffsets written() {
        return written;
    }
}
