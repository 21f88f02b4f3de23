package dev.saccade.sink;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** A {@code timings.jsonl}. Its lines also record which frames are written, so a redelivery adds nothing twice. */
final class TimingsFile implements AutoCloseable {
    private final Map<Integer, Long> lastOffsets = new HashMap<>();
    private final OutputStream out;

    TimingsFile(Path file) throws IOException {
        if (Files.exists(file)) {
            long whole = scan(file);
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(whole);
            }
        }
        out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Notes every line, and returns the length up to the last newline: a crash may have left half a line. */
    private long scan(Path file) throws IOException {
        long whole = 0;
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            for (int next = in.read(); next >= 0; next = in.read()) {
                line.write(next);
                if (next == '\n') {
                    note(Json.read(line.toByteArray(), Timings.class));
                    whole += line.size();
                    line.reset();
                }
            }
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " has been changed, so it cannot be continued: " + e.getMessage(), e);
        }
        return whole;
    }

    private void note(Timings timings) {
        lastOffsets.put(timings.sourcePartition(), timings.sourceOffset());
    }

    boolean has(Timings timings) {
        return timings.sourceOffset() <= lastOffsets.getOrDefault(timings.sourcePartition(), -1L);
    }

    void add(Result result) throws IOException {
        byte[] line = Arrays.copyOf(result.json(), result.json().length + 1);
        line[line.length - 1] = '\n';
        out.write(line);
        note(result.timings());
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
