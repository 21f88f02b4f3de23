package dev.saccade.sink;

import dev.saccade.media.video.StoredPacket;
import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.VideoRecords;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds video packets on a partition of the frames topic. It keeps those that it has read, by camera, so that the
 * partition is read once however many cameras share it.
 */
final class PacketCursor extends PartitionCursor {
    /** Two minutes of one 4 Mbit/s camera, or ten seconds of twelve. The oldest go, and are read again if needed. */
    private static final long MAX_BYTES = 64 << 20;
    /** What keeping a packet takes beside its data. */
    private static final int PACKET_OVERHEAD_BYTES = 256;

    private static final int MAX_CAMERAS = 4096;
    /** Up to this many records ahead it reads on and does not seek, because other cameras may need those between. */
    private static final int MAX_READ_PAST = 2048;

    /** From the least recently used to the most. */
    private final Map<String, CameraPackets> cameras = new LinkedHashMap<>(16, 0.75f, true);
    /** By offset, from the oldest, the camera of each packet that is kept. */
    private final Map<Long, CameraPackets> owners = new LinkedHashMap<>();
    /** The records from this offset up to {@link #end} have been read. */
    private long start = Long.MAX_VALUE;

    private long end;
    private long bytes;

    private static final class CameraPackets {
        final NavigableMap<Long, StoredPacket> byOffset = new TreeMap<>();
        /** The offset of the newest packet that is no longer kept. */
        long droppedOffset = -1;
    }

    PacketCursor(Connection connection, Offsets offsets, TopicPartition partition) {
        super(connection, offsets, partition);
    }

    /** The camera's first packet from the offset {@code first} to the offset {@code last}, of those that are left. */
    Optional<StoredPacket> next(String camera, long first, long last) {
        if (first < start || first <= packetsOf(camera).droppedOffset || first - end > MAX_READ_PAST) {
            restartAt(first);
        }
        while (true) {
            Map.Entry<Long, StoredPacket> found = packetsOf(camera).byOffset.ceilingEntry(first);
            if (found != null && found.getKey() <= last) {
                return Optional.of(found.getValue());
            } else if (end > last || (fetched.isEmpty() && !fetchMore())) {
                return Optional.empty();
            }
            keep(fetched.remove());
        }
    }

    /** Frees a camera's packets below an offset. */
    void dropBefore(String camera, long offset) {
        dropBefore(packetsOf(camera), offset);
    }

    private void dropBefore(CameraPackets packets, long offset) {
        while (!packets.byOffset.isEmpty() && packets.byOffset.firstKey() < offset) {
            Map.Entry<Long, StoredPacket> oldest = packets.byOffset.pollFirstEntry();
            owners.remove(oldest.getKey());
            bytes -= sizeOf(oldest.getValue());
            packets.droppedOffset = oldest.getKey();
        }
    }

    private void restartAt(long offset) {
        seek(offset);
        cameras.clear();
        owners.clear();
        bytes = 0;
        start = offset;
        end = offset;
    }

    private void keep(ConsumerRecord<byte[], byte[]> record) {
        end = record.offset() + 1;
        StoredPacket packet = VideoRecords.stored(record).orElse(null);
        String camera;
        try {
            camera = CameraId.of(record.key());
        } catch (IllegalArgumentException rejectedByProcessor) {
            return;
        }
        if (packet == null) {
            return;
        }
        while (bytes + sizeOf(packet) > MAX_BYTES && !owners.isEmpty()) {
            Map.Entry<Long, CameraPackets> oldest = owners.entrySet().iterator().next();
            dropBefore(oldest.getValue(), oldest.getKey() + 1);
        }
        CameraPackets packets = packetsOf(camera);
        packets.byOffset.put(record.offset(), packet);
        owners.put(record.offset(), packets);
        bytes += sizeOf(packet);
    }

    private CameraPackets packetsOf(String camera) {
        if (cameras.size() >= MAX_CAMERAS && !cameras.containsKey(camera)) {
            CameraPackets forgotten = Objects.requireNonNull(
                    cameras.remove(cameras.keySet().iterator().next()));
            dropBefore(forgotten, Long.MAX_VALUE);
            start = Math.max(start, forgotten.droppedOffset + 1);
        }
        return cameras.computeIfAbsent(camera, id -> new CameraPackets());
    }

    private static long sizeOf(StoredPacket stored) {
        return (long) stored.packet().data().length + PACKET_OVERHEAD_BYTES;
    }

    @Override
    long bufferedBytes() {
        return super.bufferedBytes() + bytes;
    }
}
