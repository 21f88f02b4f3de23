package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;

/**
 * Writes messages as an indexed MCAP file, in zstd chunks. Without {@link #close}, the whole chunks still read.
 */
public final class McapWriter implements AutoCloseable {
    /** Small enough to seek in, and to lose little in a crash. */
    private static final int CHUNK_BYTES = 4 << 20;
    /** Rosbag2's YAML for a reliable, transient-local publisher, so that a player latches the topic. */
    private static final String LATCHED = """
            - history: 1
              depth: 1
              reliability: 1
              durability: 1
              deadline: {sec: 9223372036, nsec: 854775807}
              lifespan: {sec: 9223372036, nsec: 854775807}
              liveliness: 1
              liveliness_lease_duration: {sec: 9223372036, nsec: 854775807}
              avoid_ros_namespace_conventions: false
            """;

    private final OutputStream out;
    private final Map<Schema, Integer> schemaIds = new HashMap<>();
    private final Map<Channel, Integer> channelIds = new HashMap<>();
    private final Map<String, Integer> channelIdByTopic = new HashMap<>();
    private final Map<Integer, Long> counts = new TreeMap<>();
    /** The summary's records, by opcode. */
    private final Map<Integer, Bytes> summary = new TreeMap<>();

    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private final Bytes chunk = new Bytes();
    private final Map<Integer, Bytes> chunkIndexes = new TreeMap<>();
    private LongSummaryStatistics chunkTimes = new LongSummaryStatistics();
    private byte[] compressed = new byte[0];
    private int chunks;
    private int attachments;
    private int metadataRecords;
    private long position;

    /** Takes over a stream, for ROS 2 messages. */
    public McapWriter(OutputStream out) throws IOException {
        this(out, Mcap.ROS2_PROFILE);
    }

    McapWriter(OutputStream out, String profile) throws IOException {
        this.out = out;
        put(Mcap.MAGIC);
        put(record(Mcap.HEADER, new Bytes().text(profile).text(Mcap.LIBRARY)));
    }

    /** Adds a ROS 2 message. A topic's first message settles its type, and whether it is latched. */
    public void write(String topic, RosMessage.Writable message, boolean latched, MessageTimes messageTimes)
            throws IOException {
        Integer channel = channelIdByTopic.get(topic);
        if (channel == null) {
            Schema schema =
                    new Schema(message.type(), "ros2msg", message.definition().getBytes(UTF_8));
            channel =
                    channelId(new Channel(topic, schema, "cdr", Map.of(Channel.QOS_PROFILES, latched ? LATCHED : "")));
            channelIdByTopic.put(topic, channel);
        }
        write(channel, counts.getOrDefault(channel, 0L) + 1, messageTimes, message.toCdr());
    }

    /** Adds a message that is already encoded, on a channel from {@link #channelId}. */
    void write(int channel, long sequence, MessageTimes messageTimes, byte[] data) throws IOException {
        long logNs = messageTimes.logNs();
        counts.merge(channel, 1L, Long::sum);
        chunkIndexes
                .computeIfAbsent(channel, id -> new Bytes())
                .number(logNs, 8)
                .number(chunk.size(), 8);
        byte[] fields = new Bytes()
                .number(channel, 2)
                .number(sequence, 4)
                .number(logNs, 8)
                .number(messageTimes.publishNs(), 8)
                .toByteArray();
        chunk.number(Mcap.MESSAGE, 1)
                .number((long) fields.length + data.length, 8)
                .raw(fields)
                .raw(data);
        times.accept(logNs);
        chunkTimes.accept(logNs);
        if (chunk.size() >= CHUNK_BYTES) {
            finishChunk();
        }
    }

    void write(McapExtra extra) throws IOException {
        long start = position;
        put(new Bytes()
                .number(extra.opcode(), 1)
                .number(extra.content().length, 8)
                .toByteArray());
        put(extra.content());
        summarise(
                extra.indexOpcode(),
                new Bytes().number(start, 8).number(position - start, 8).raw(extra.indexFields()));
        if (extra.opcode() == Mcap.ATTACHMENT) {
            attachments++;
        } else {
            metadataRecords++;
        }
    }

    /** A channel's id in this file, to which it is added unless an equal one is there. */
    int channelId(Channel channel) throws IOException {
        Integer known = channelIds.get(channel);
        if (known != null) {
            return known;
        } else if (channelIds.size() == 0xFFFF) {
            throw new IOException("an MCAP file holds at most 65,535 topics");
        }
        int schemaId = channel.schema() == null ? 0 : schemaId(channel.schema());
        int id = channelIds.size() + 1;
        channelIds.put(channel, id);
        counts.put(id, 0L);
        Bytes metadata = new Bytes();
        channel.metadata().forEach((key, value) -> metadata.text(key).text(value));
        chunk.raw(summarise(
                Mcap.CHANNEL,
                new Bytes()
                        .number(id, 2)
                        .number(schemaId, 2)
                        .text(channel.topic())
                        .text(channel.encoding())
                        .sized(metadata.toByteArray())));
        return id;
    }

    private int schemaId(Schema schema) {
        int id = schemaIds.getOrDefault(schema, schemaIds.size() + 1);
        if (schemaIds.putIfAbsent(schema, id) == null) {
            chunk.raw(summarise(
                    Mcap.SCHEMA,
                    new Bytes()
                            .number(id, 2)
                            .text(schema.name())
                            .text(schema.encoding())
                            .sized(schema.data())));
        }
        return id;
    }

    private byte[] summarise(int opcode, Bytes content) {
        byte[] record = record(opcode, content);
        summary.computeIfAbsent(opcode, key -> new Bytes()).raw(record);
        return record;
    }

    /** The size of the summary, which stays in memory until {@link #close}. */
    public long indexBytes() {
        return summary.values().stream().mapToLong(Bytes::size).sum();
    }

    /** How many topics it has. */
    public int topicCount() {
        return channelIds.size();
    }

    /** Writes out the messages in hand. */
    public void finishChunk() throws IOException {
        if (chunkTimes.getCount() == 0) {
            return;
        }
        byte[] packed = compressChunk();
        CRC32 checksum = new CRC32();
        checksum.update(chunk.array(), 0, chunk.size());
        long start = position;
        put(record(
                Mcap.CHUNK,
                span(chunkTimes)
                        .number(chunk.size(), 8)
                        .number(checksum.getValue(), 4)
                        .text("zstd")
                        .number(packed.length, 8)
                        .raw(packed)));
        long end = position;
        Bytes offsets = new Bytes();
        for (Map.Entry<Integer, Bytes> index : chunkIndexes.entrySet()) {
            offsets.number(index.getKey(), 2).number(position, 8);
            put(record(
                    Mcap.MESSAGE_INDEX,
                    new Bytes().number(index.getKey(), 2).sized(index.getValue().toByteArray())));
        }
        summarise(
                Mcap.CHUNK_INDEX,
                span(chunkTimes)
                        .number(start, 8)
                        .number(end - start, 8)
                        .sized(offsets.toByteArray())
                        .number(position - end, 8)
                        .text("zstd")
                        .number(packed.length, 8)
                        .number(chunk.size(), 8));
        chunks++;
        chunk.reset();
        chunkIndexes.clear();
        chunkTimes = new LongSummaryStatistics();
    }

    /** A chunk is megabytes, and copies of it would keep the garbage collector busy. */
    private byte[] compressChunk() {
        int bound = Math.toIntExact(Zstd.compressBound(chunk.size()));
        compressed = compressed.length < bound ? new byte[bound] : compressed;
        long length = Zstd.compressByteArray(compressed, 0, bound, chunk.array(), 0, chunk.size(), 1);
        return Arrays.copyOf(compressed, Math.toIntExact(length));
    }

    private static Bytes span(LongSummaryStatistics stamps) {
        return stamps.getCount() == 0
                ? new Bytes().raw(new byte[16])
                : new Bytes().number(stamps.getMin(), 8).number(stamps.getMax(), 8);
    }

    private static byte[] record(int opcode, Bytes content) {
        return new Bytes()
                .number(opcode, 1)
                .number(content.size(), 8)
                .raw(content.toByteArray())
                .toByteArray();
    }

    private void put(byte[] bytes) throws IOException {
        out.write(bytes);
        position += bytes.length;
    }

    /** Writes the summary. A checksum of zero means that none was taken; each chunk has its own. */
    @Override
    public void close() throws IOException {
        try (out) {
            finishChunk();
            // Channels that were added after the last message are in no chunk.
            put(chunk.toByteArray());
            put(record(Mcap.DATA_END, new Bytes().number(0, 4)));
            Bytes byChannel = new Bytes();
            counts.forEach((channel, count) -> byChannel.number(channel, 2).number(count, 8));
            summarise(
                    Mcap.STATISTICS,
                    new Bytes()
                            .number(times.getCount(), 8)
                            .number(schemaIds.size(), 2)
                            .number(channelIds.size(), 4)
                            .number(attachments, 4)
                            .number(metadataRecords, 4)
                            .number(chunks, 4)
                            .raw(span(times).toByteArray())
                            .sized(byChannel.toByteArray()));
            long summaryStart = position;
            Bytes offsets = new Bytes();
            for (Map.Entry<Integer, Bytes> group : summary.entrySet()) {
                offsets.raw(record(
                        Mcap.SUMMARY_OFFSET,
                        new Bytes()
                                .number(group.getKey(), 1)
                                .number(position, 8)
                                .number(group.getValue().size(), 8)));
                put(group.getValue().toByteArray());
            }
            long offsetsStart = position;
            put(offsets.toByteArray());
            put(record(
                    Mcap.FOOTER,
                    new Bytes().number(summaryStart, 8).number(offsetsStart, 8).number(0, 4)));
            put(Mcap.MAGIC);
        }
    }
}
