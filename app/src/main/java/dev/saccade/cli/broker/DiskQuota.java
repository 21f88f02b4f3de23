package dev.saccade.cli.broker;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicMetadata;
import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

/**
 * The sizes of a {@link PrivateBroker}'s topics, and the most disk space that they and the processor's state can take.
 * Kafka deletes only whole segments, so a partition holds up to its retention and one segment more.
 *
 * @param layout its sizes are the largest that any topic gets
 * @param scaleBytes the frames topic's retention, if the layout allows it; the other topics get fixed fractions of it
 */
public record DiskQuota(TopicLayout layout, Topics topics, int cameras, long scaleBytes) {
    private static final long MB = 1 << 20;
    /** Masks, confidence and traces only have to last until the sink has read them. */
    private static final int IMAGES_DIVISOR = 8;
    /** So do the topics of JSON, whose records are smaller still. */
    private static final int JSON_DIVISOR = 32;
    /** With this, frames get the usual retention of 1 GB, and all topics together about 4 GB. */
    private static final long USUAL_SCALE_BYTES = 4096 * MB;
    /** Frames then last for 13 s at 5 Mbit/s. */
    private static final long MIN_SCALE_BYTES = 8 * MB;
    /** A record must fit in a segment, and a part of a camera's state is just under 1 MB. */
    private static final long MIN_SEGMENT_BYTES = 2 * MB;
    /** The topics of offsets and transactions, the metadata and the indexes; and 15 MB for RocksDB's native library. */
    private static final long FIXED_BYTES = 28 * MB;
    /** RocksDB compacts a partition's store at four files of 4 MB, and keeps a manifest and logs. */
    private static final long STORE_BYTES = 28 * MB;
    /** A camera's state, in the store and in its changelog, each with older versions that await compaction. */
    private static final long CAMERA_BYTES = 2 * MB;
    /** For what arrives in the quarter second until a segment is deleted: enough for 500 Mbit/s. */
    private static final long IN_FLIGHT_BYTES = 16 * MB;
    /** Up to this, which lets the largest frame in, a quota may take three fifths of the free space and not one. */
    private static final long MODEST_SCALE_BYTES = 64 * MB;
    /** A frame's largest output, its confidence, is about this size at 1080p. */
    private static final long RESULT_BYTES = 256 << 10;

    private record Sizes(long retentionBytes, long segmentBytes) {}

    /** The largest that fits the free space, or else the smallest there is. */
    public static DiskQuota within(long freeBytes, TopicLayout layout, Topics topics, int cameras) {
        DiskQuota quota = new DiskQuota(layout, topics, cameras, USUAL_SCALE_BYTES);
        while (!quota.fits(freeBytes) && quota.scaleBytes > MIN_SCALE_BYTES) {
            quota = new DiskQuota(
                    layout, topics, cameras, Math.max(MIN_SCALE_BYTES, quota.scaleBytes / MB * 15 / 16 * MB));
        }
        return quota;
    }

    /** One in which every topic has the layout's retention, whatever the disk. */
    public static DiskQuota asGiven(TopicLayout layout, Topics topics, int cameras) {
        return new DiskQuota(layout, topics, cameras, layout.retentionBytes() * JSON_DIVISOR);
    }

    private boolean fits(long freeBytes) {
        return maxBytes() <= freeBytes / 5 * (scaleBytes > MODEST_SCALE_BYTES ? 1 : 3);
    }

    /** Whether the disk is so small that fewer partitions, with more room each, would serve better. */
    public boolean isCramped() {
        return scaleBytes < MODEST_SCALE_BYTES / 2;
    }

    /**
     * Refuses a disk on which not even the smallest quota leaves a third for the output. Live cameras' files take a
     * fifth by default, and their MCAP files a tenth.
     */
    public void requireRoom(Path folder, long freeBytes) throws IOException {
        long neededBytes = maxBytes() * 3 / 2;
        if (scaleBytes == MIN_SCALE_BYTES && neededBytes > freeBytes) {
            throw new IOException("the disk that holds " + folder + " is too full: it has " + freeBytes / MB
                    + " MB free, and live cameras need " + neededBytes / MB
                    + " MB; free some space, or choose another disk with the TMPDIR variable");
        }
    }

    /** The most that the broker's folder and the processor's state take together. */
    public long maxBytes() {
        long partitionBytes = STORE_BYTES;
        for (String topic : names()) {
            Sizes sizes = sizesOf(topic);
            partitionBytes += sizes.retentionBytes() + sizes.segmentBytes();
        }
        return layout.partitions() * partitionBytes + cameras * CAMERA_BYTES + FIXED_BYTES + IN_FLIGHT_BYTES;
    }

    /** How many of each camera's frames may be on their way to the sink, with no result deleted before it is read. */
    public long framesAhead() {
        return Math.max(2, sizesOf(topics.masks()).retentionBytes() / RESULT_BYTES / Math.max(1, cameras));
    }

    private List<String> names() {
        return Stream.of(topics.inputs(), topics.outputs(), List.of(topics.status(), topics.changelog()))
                .flatMap(List::stream)
                .toList();
    }

    private boolean isCompacted(String topic) {
        return topic.equals(topics.changelog()) || topic.equals(topics.classes());
    }

    private Sizes sizesOf(String topic) {
        if (isCompacted(topic)) {
            // Compaction leaves the segment that is being written alone, so that is kept small.
            return new Sizes(0, MIN_SEGMENT_BYTES);
        }
        boolean images =
                List.of(topics.masks(), topics.confidence(), topics.trace()).contains(topic);
        int divisor = topic.equals(topics.frames()) ? 1 : images ? IMAGES_DIVISOR : JSON_DIVISOR;
        long least = divisor == JSON_DIVISOR
                ? MIN_SEGMENT_BYTES
                : Math.max(MIN_SEGMENT_BYTES, Objects.requireNonNullElse(layout.maxRecordBytes(), 0));
        // The largest frame must not push out the unread ones before it.
        long leastRetention = topic.equals(topics.frames()) ? 2 * least : MB;
        long retention = Math.min(layout.retentionBytes(), Math.max(leastRetention, scaleBytes / divisor));
        return new Sizes(retention, Math.min(layout.segmentBytes(), Math.max(least, retention / 2)));
    }

    /** The largest record that the frames topic takes. */
    public long maxFrameBytes() {
        return maxRecordBytes(topics.frames());
    }

    private long maxRecordBytes(String topic) {
        return Math.min(
                sizesOf(topic).segmentBytes(),
                Objects.requireNonNullElse(layout.maxRecordBytes(), Topics.MAX_RECORD_BYTES));
    }

    Map<String, Long> settingsOf(String topic) {
        Sizes sizes = sizesOf(topic);
        return Map.of(
                TopicConfig.RETENTION_BYTES_CONFIG, isCompacted(topic) ? -1 : sizes.retentionBytes(),
                TopicConfig.SEGMENT_BYTES_CONFIG, sizes.segmentBytes(),
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG, maxRecordBytes(topic));
    }

    /** Gives the topics that are in use their sizes, and returns once the broker reports them to its clients. */
    public void applyTo(Admin admin, Topics used) {
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        for (String topic : names().stream().filter(used::uses).toList()) {
            changes.put(
                    new ConfigResource(ConfigResource.Type.TOPIC, topic),
                    settingsOf(topic).entrySet().stream()
                            .map(setting -> new ConfigEntry(
                                    setting.getKey(), setting.getValue().toString()))
                            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
                            .toList());
        }
        ClusterException.await(admin.incrementalAlterConfigs(changes).all(), "set the topics' sizes");
        // The broker takes in all the changes at once, a moment after the controller has answered.
        while (!TopicMetadata.numericSettings(admin, topics.changelog())
                .entrySet()
                .containsAll(settingsOf(topics.changelog()).entrySet())) {
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }
}
