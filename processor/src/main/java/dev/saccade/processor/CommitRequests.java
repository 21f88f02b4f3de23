package dev.saccade.processor;

import org.apache.kafka.streams.processor.api.ProcessorContext;

/**
 * Decides when one task asks for a commit. A mask is visible only once committed, but a commit costs a third of a
 * frame's CPU, so frames that are already waiting share one.
 */
final class CommitRequests {
    /** The longest that a mask which someone may be waiting for is kept back for other cameras' masks. */
    private static final long MAX_DELAY_MS = 80;

    /** The sink frees a decoded picture only after its mask is committed. This is a dozen at 1080p. */
    private static final long MAX_PICTURE_BYTES = 36 << 20;

    private static final long NONE = Long.MAX_VALUE;

    private final TopologyResources resources;
    private final ProcessorContext<byte[], byte[]> context;
    private long dueMs = NONE;
    private long pictureBytes;

    CommitRequests(TopologyResources resources, ProcessorContext<byte[], byte[]> context) {
        this.resources = resources;
        this.context = context;
    }

    /** Notes a result that someone may be waiting for. Any other waits for Kafka Streams' commit interval. */
    void urgentResult() {
        dueMs = Math.min(dueMs, resources.clock().millis() + MAX_DELAY_MS);
    }

    /** Notes a picture that is kept in memory for the sink. */
    void keptPicture(long bytes) {
        pictureBytes += bytes;
        if (pictureBytes >= MAX_PICTURE_BYTES) {
            dueMs = Long.MIN_VALUE;
        }
    }

    /** Called after each record. */
    void requestIfDue() {
        if (dueMs != NONE
                && (resources.clock().millis() >= dueMs
                        || !resources.newest().isWaiting(context.taskId().partition()))) {
            context.commit();
            dueMs = NONE;
            pictureBytes = 0;
        }
    }
}
