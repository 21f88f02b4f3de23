package dev.saccade.sink;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.OutputSearch;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where a result is among those of its partition. Video results come in display order, so their source offsets do not
 * rise from each to the next.
 *
 * @param recordOffset of the record that this was read from: its timings or another of its outputs
 * @param processedMs when it was made
 * @param exactTime whether all of its frame's outputs have that same time. Without a header, a broker may have set each
 * @param sourceOffset of its frame on the frames topic, which for a replay is that of the copy
 * @param pendingOffset the lowest other frame that the processor had read and not yet reported; null if there was none
 */
record ResultPosition(
        int partition,
        long recordOffset,
        long processedMs,
        boolean exactTime,
        long sourceOffset,
        @Nullable Long pendingOffset) {
    /** Throws {@link IllegalArgumentException} if a header is wrong. */
    static ResultPosition of(ConsumerRecord<byte[], byte[]> output, long sourceOffset) {
        return new ResultPosition(
                output.partition(),
                output.offset(),
                OutputSearch.processedMs(output),
                output.headers().lastHeader(FrameHeaders.PROCESSED_MS) != null,
                sourceOffset,
                HeaderCodec.number(output.headers(), FrameHeaders.PENDING_OFFSET));
    }

    /** Every frame below this offset was reported before this result. It never falls along a partition. */
    long watermark() {
        return pendingOffset == null ? sourceOffset : Math.min(sourceOffset, pendingOffset);
    }
}
