package dev.saccade.ingest;

import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.CameraRecords;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.protocol.Topics;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a replay's frames from one partition the numbers that they have in the original results, though they have no
 * {@code frame} header. Where there is no result, it counts as the processor does: one more than the camera's last.
 */
final class OriginalNumbers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OriginalNumbers.class);

    private final Connection connection;
    private final Topics topics;
    private final JsonFrames json;
    private final int partition;
    private final long firstOffset;
    /** By camera, within the range. */
    private final Map<String, Next> next = new HashMap<>();
    /** The same for the frames before the range. Like {@link #published}, it is read only if it is needed. */
    private @Nullable Map<String, Next> beforeRange;

    private @Nullable PublishedNumbers published;

    /** The number of a camera's next frame, if that is of the same run. */
    private record Next(String run, long number) {
        static Next after(FrameHeaders headers, long number) {
            return new Next(headers.run(), headers.end() ? 0 : FrameHeaders.successor(number));
        }

        static FrameHeaders inRunOf(@Nullable Next next) {
            return new FrameHeaders(null, next == null ? "" : next.run, null, null, null, false);
        }

        static long numberOf(@Nullable Next next, FrameHeaders headers) {
            return Objects.requireNonNullElse(
                    headers.frame(), next != null && next.run.equals(headers.run()) ? next.number : 0);
        }
    }

    /** For a range that starts at {@code firstOffset}. */
    OriginalNumbers(Connection connection, Topics topics, JsonFrames json, int partition, long firstOffset) {
        this.connection = connection;
        this.topics = topics;
        this.json = json;
        this.partition = partition;
        this.firstOffset = firstOffset;
    }

    /**
     * Takes a camera's frames in order. It returns null for a video packet with neither a number nor a result, since only
     * a decoder can put those in display order.
     */
    @Nullable
    Long numberOf(long offset, String camera, FrameHeaders headers, boolean isPacket) {
        Long number = headers.frame() != null ? headers.frame() : published().numberAt(offset);
        if (number == null && !isPacket) {
            number = Next.numberOf(
                    next.containsKey(camera) ? next.get(camera) : beforeRange().get(camera), headers);
        }
        if (number != null) {
            next.put(camera, Next.after(headers, number));
        }
        return number;
    }

    /** Takes a frame whose headers cannot be read. The processor rejects it, but gives it a number. */
    void skip(long offset, String camera) {
        Next last = next.containsKey(camera) ? next.get(camera) : beforeRange().get(camera);
        numberOf(offset, camera, Next.inRunOf(last), false);
    }

    private PublishedNumbers published() {
        if (published == null) {
            published = new PublishedNumbers(connection, topics, partition, firstOffset);
        }
        return published;
    }

    /** Goes on from each camera's last result before the range, through the frames that follow the last of all. */
    private Map<String, Next> beforeRange() {
        if (beforeRange != null) {
            return beforeRange;
        }
        Map<String, Next> found = new HashMap<>();
        AtomicLong countFrom = new AtomicLong();
        published().forEachBefore(firstOffset, result -> {
            found.put(result.camera(), Next.after(result.headers(), Next.numberOf(null, result.headers())));
            countFrom.accumulateAndGet(result.sourceOffset() + 1, Math::max);
        });
        if (countFrom.get() < firstOffset) {
            LOG.info(
                    "partition {} has frames with no frame header and no result on {}; counting the earlier ones to number them",
                    partition,
                    topics.timings());
            try (CameraRecords frames = new CameraRecords(connection, json)) {
                frames.readAll(new TopicPartition(topics.frames(), partition), countFrom.get(), firstOffset - 1)
                        .forEachRemaining(record -> count(record, found));
            }
        }
        beforeRange = found;
        return found;
    }

    private static void count(ConsumerRecord<byte[], byte[]> record, Map<String, Next> cameras) {
        try {
            cameras.compute(CameraId.of(record.key()), (camera, last) -> {
                FrameHeaders headers = headersOf(record, last);
                return Next.after(headers, Next.numberOf(last, headers));
            });
        } catch (IllegalArgumentException e) {
            LOG.debug("offset {} is of no camera", record.offset(), e);
        }
    }

    private static FrameHeaders headersOf(ConsumerRecord<byte[], byte[]> record, @Nullable Next last) {
        try {
            return HeaderCodec.read(record.headers());
        } catch (IllegalArgumentException rejected) {
            return Next.inRunOf(last);
        }
    }

    @Override
    public void close() {
        if (published != null) {
            published.close();
        }
    }
}
