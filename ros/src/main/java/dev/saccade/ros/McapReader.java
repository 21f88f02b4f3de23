package dev.saccade.ros;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an MCAP file's messages from start to end, one at a time. It needs no summary, and unpacks a chunk as it
 * goes, so memory does not grow with the file or its chunks.
 */
public final class McapReader implements AutoCloseable {
    /** An uncompressed 8K frame is 100 MB. */
    private static final int MAX_MESSAGE = 128 << 20;

    private final Section file;
    private final InputStream source;
    private final Predicate<Channel> wanted;
    private final Map<Long, String> schemas = new HashMap<>();
    private final Map<Long, Channel> channels = new LinkedHashMap<>();
    private @Nullable Chunk chunk;
    private boolean ended;

    /** A topic, with its schema's name and its messages' encoding. */
    public record Channel(String topic, String type, String encoding) {}

    /** One message, still encoded. */
    public record Message(Channel channel, long logTimeNs, byte[] data) {}

    private record Chunk(Section record, CheckedInputStream unpacked, Section records, long checksum) {}

    /** Takes over a stream. Messages of channels that are not wanted are passed over unread. */
    public McapReader(InputStream in, Predicate<Channel> wanted) throws IOException {
        source = new BufferedInputStream(in, 1 << 16);
        this.wanted = wanted;
        file = new Section(source, Long.MAX_VALUE);
        if (!Arrays.equals(source.readNBytes(Mcap.MAGIC.length), Mcap.MAGIC)) {
            source.close();
            throw new RosFormatException("it is not an MCAP file");
        }
    }

    /** The channels met so far. */
    public List<Channel> channels() {
        return List.copyOf(channels.values());
    }

    /** The next wanted message, or null at the end. Throws if the file is damaged or stops before its end. */
    public @Nullable Message next() throws IOException {
        while (!ended) {
            if (chunk != null && chunk.records().left() == 0) {
                leaveChunk(chunk);
            }
            Section from = chunk == null ? file : chunk.records();
            int opcode = (int) from.number(1);
            Section record = new Section(from, from.number(8));
            if (opcode == Mcap.CHUNK && chunk == null) {
                enterChunk(record);
                continue;
            }
            Message message = read(opcode, record);
            record.skipRest();
            if (message != null) {
                return message;
            }
        }
        return null;
    }

    private @Nullable Message read(int opcode, Section record) throws IOException {
        switch (opcode) {
            // A file whose space was set aside before a crash goes on in zeros.
            case 0 -> throw new RosFormatException("it is cut short or damaged");
            case Mcap.SCHEMA -> schemas.put(record.number(2), record.text());
            case Mcap.CHANNEL -> {
                long id = record.number(2);
                String type = schemas.getOrDefault(record.number(2), "no schema");
                channels.put(id, new Channel(record.text(), type, record.text()));
            }
            case Mcap.MESSAGE -> {
                return message(record);
            }
            default -> ended = chunk == null && opcode == Mcap.FOOTER;
        }
        return null;
    }

    private @Nullable Message message(Section record) throws IOException {
        Channel channel = channels.get(record.number(2));
        if (channel == null) {
            throw new RosFormatException("a message comes before its channel");
        } else if (!wanted.test(channel)) {
            return null;
        }
        record.number(4);
        long logTime = record.number(8);
        record.number(8);
        if (record.left() > MAX_MESSAGE) {
            throw new RosFormatException("a message on " + channel.topic() + " is over 128 MB");
        }
        return new Message(channel, logTime, record.bytes((int) record.left()));
    }

    private void enterChunk(Section record) throws IOException {
        record.bytes(2 * Long.BYTES);
        long size = record.number(8);
        long checksum = record.number(4);
        String compression = record.text();
        Section packed = new Section(record, record.number(8));
        CheckedInputStream unpacked = new CheckedInputStream(
                switch (compression) {
                    case "" -> packed;
                    case "zstd" -> new ZstdInputStreamNoFinalizer(packed);
                    // Unlike lz4-java, this reads blocks that refer to earlier ones, which liblz4 writes by default.
                    case "lz4" -> new FramedLZ4CompressorInputStream(packed, true);
                    default ->
                        throw new RosFormatException(
                                "its chunks are compressed with '" + compression + "'; only zstd and lz4 can be read");
                },
                new CRC32());
        chunk = new Chunk(record, unpacked, new Section(unpacked, size), checksum);
    }

    private void leaveChunk(Chunk done) throws IOException {
        chunk = null;
        done.unpacked().close();
        done.record().skipRest();
        if (done.checksum() != 0
                && done.checksum() != done.unpacked().getChecksum().getValue()) {
            throw new RosFormatException("a chunk fails its checksum");
        }
    }

    @Override
    public void close() throws IOException {
        try (source) {
            if (chunk != null) {
                chunk.unpacked().close();
            }
        }
    }
}
