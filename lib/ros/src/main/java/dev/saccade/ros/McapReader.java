package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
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
public final class McapReader implements RecordingReader {
    /** For all schemas and channels together, which stay in memory. Hundreds of topics take about a megabyte. */
    private static final int MAX_DEFINITION_BYTES = 64 << 20;

    private final Section file;
    private final InputStream source;
    private final Predicate<Channel> wanted;
    private final String profile;
    private final String library;
    private final Map<Long, Schema> schemas = new HashMap<>();
    private final Map<Long, Channel> channels = new LinkedHashMap<>();
    private RecordHandler extras = (opcode, record) -> {};
    private long definitionBytes;
    private @Nullable Chunk chunk;
    private boolean ended;

    /** Takes a record's content. What it leaves unread is passed over. */
    interface RecordHandler {
        void accept(int opcode, Section record) throws IOException;
    }

    private record Chunk(Section record, CheckedInputStream unpacked, Section records, long checksum) {}

    /** Takes over a stream. Messages of channels that are not wanted are passed over unread. */
    public McapReader(InputStream in, Predicate<Channel> wanted) throws IOException {
        source = new BufferedInputStream(in, 1 << 16);
        this.wanted = wanted;
        file = new Section(source, Long.MAX_VALUE);
        try {
            if (!Arrays.equals(source.readNBytes(Mcap.MAGIC.length), Mcap.MAGIC) || file.number(1) != Mcap.HEADER) {
                throw new RosFormatException("it is not an MCAP file");
            }
            Section header = new Section(file, file.number(8));
            profile = header.text();
            library = header.text();
            header.skipRest();
        } catch (IOException e) {
            source.close();
            throw e;
        }
    }

    static McapReader open(Path file, Predicate<Channel> wanted) throws IOException {
        InputStream in = Files.newInputStream(file);
        return new McapReader(RecordingReader.isCompressed(file) ? new ZstdInputStreamNoFinalizer(in) : in, wanted);
    }

    /** Whether a file holds Saccade's results, alone or merged with their source. False if it cannot be read. */
    public static boolean wasWrittenBySaccade(Path file) {
        try (McapReader reader = open(file, channel -> false)) {
            return reader.library.equals(Mcap.LIBRARY);
        } catch (IOException e) {
            // Reading its messages reports the cause.
            return false;
        }
    }

    /** Whose conventions the file follows: {@code ros2} for rosbag2's. */
    String profile() {
        return profile;
    }

    /** Has these records handed over as {@link #next} meets them. */
    void onAttachmentOrMetadata(RecordHandler handler) {
        extras = handler;
    }

    @Override
    public List<Channel> channels() {
        return List.copyOf(channels.values());
    }

    @Override
    public @Nullable RecordedMessage next() throws IOException {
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
            RecordedMessage message = read(opcode, record);
            record.skipRest();
            if (message != null) {
                return message;
            }
        }
        return null;
    }

    private @Nullable RecordedMessage read(int opcode, Section record) throws IOException {
        switch (opcode) {
            // A file whose space was set aside before a crash goes on in zeros.
            case 0 -> throw new RosFormatException("it is cut short or damaged");
            case Mcap.SCHEMA -> readSchema(record);
            case Mcap.CHANNEL -> readChannel(record);
            case Mcap.ATTACHMENT, Mcap.METADATA -> extras.accept(opcode, record);
            case Mcap.MESSAGE -> {
                return message(record);
            }
            default -> ended = chunk == null && opcode == Mcap.FOOTER;
        }
        return null;
    }

    /** A file may repeat a schema or channel, but must not change it. */
    private void readSchema(Section record) throws IOException {
        long id = record.number(2);
        if (!schemas.containsKey(id)) {
            countDefinition(record);
            String name = record.text();
            String encoding = record.text();
            schemas.put(id, new Schema(name, encoding, record.sized()));
        }
    }

    private void readChannel(Section record) throws IOException {
        long id = record.number(2);
        if (!channels.containsKey(id)) {
            countDefinition(record);
            Schema schema = schemas.get(record.number(2));
            String topic = record.text();
            String encoding = record.text();
            Map<String, String> metadata = new LinkedHashMap<>();
            Section entries = new Section(record, record.number(4));
            while (entries.left() > 0) {
                metadata.put(entries.text(), new String(entries.sized(), UTF_8));
            }
            channels.put(id, new Channel(topic, schema, encoding, metadata));
        }
    }

    private void countDefinition(Section record) throws RosFormatException {
        if (record.left() > MAX_DEFINITION_BYTES - definitionBytes) {
            throw new RosFormatException("its schemas and channels take over 64 MB");
        }
        definitionBytes += record.left();
    }

    private @Nullable RecordedMessage message(Section record) throws IOException {
        Channel channel = channels.get(record.number(2));
        if (channel == null) {
            throw new RosFormatException("a message comes before its channel");
        } else if (!wanted.test(channel)) {
            return null;
        }
        long sequence = record.number(4);
        MessageTimes times = new MessageTimes(record.number(8), record.number(8));
        if (record.left() > MAX_MESSAGE_BYTES) {
            throw new RosFormatException("a message on " + channel.topic() + " is over 128 MB");
        }
        return new RecordedMessage(channel, sequence, times, record.bytes((int) record.left()));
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
