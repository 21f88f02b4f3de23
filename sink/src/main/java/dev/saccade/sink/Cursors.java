package dev.saccade.sink;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Offsets;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** Opens a cursor on a partition when it is first needed, and limits the memory of all together. */
final class Cursors implements AutoCloseable {
    /** Room for four partitions of the largest frames, or over a hundred of usual ones. */
    private static final long MAX_BUFFERED_BYTES = 256L << 20;

    private final Connection connection;
    private final Offsets offsets;
    /** From the least recently used to the most. */
    private final Map<Key, PartitionCursor> open = new LinkedHashMap<>(16, 0.75f, true);

    private record Key(Class<?> type, TopicPartition partition) {}

    Cursors(Connection connection, Offsets offsets) {
        this.connection = connection;
        this.offsets = offsets;
    }

    OutputCursor outputs(String topic, int partition) {
        return get(OutputCursor.class, topic, partition, key -> new OutputCursor(connection, offsets, key));
    }

    ImageCursor images(String topic, int partition) {
        return get(ImageCursor.class, topic, partition, key -> new ImageCursor(connection, offsets, key));
    }

    PacketCursor packets(String topic, int partition) {
        return get(PacketCursor.class, topic, partition, key -> new PacketCursor(connection, offsets, key));
    }

    /** The cursor may be closed by the next call. */
    private <T extends PartitionCursor> T get(
            Class<T> type, String topic, int partition, Function<TopicPartition, T> create) {
        closeOverLimit();
        return type.cast(open.computeIfAbsent(
                new Key(type, new TopicPartition(topic, partition)), key -> create.apply(key.partition())));
    }

    /** With many partitions of large frames, the cursors used longest ago give way, and are opened again if needed. */
    private void closeOverLimit() {
        long bytes = 0;
        for (PartitionCursor cursor : open.values()) {
            bytes += cursor.bufferedBytes();
        }
        for (Iterator<PartitionCursor> oldestFirst = open.values().iterator(); bytes > MAX_BUFFERED_BYTES; ) {
            PartitionCursor cursor = oldestFirst.next();
            bytes -= cursor.bufferedBytes();
            cursor.close();
            oldestFirst.remove();
        }
    }

    @Override
    public void close() {
        open.values().forEach(PartitionCursor::close);
    }
}
