package dev.saccade.sink;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Offsets;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** Finds image files on a partition of the frames topic. */
final class ImageCursor extends PartitionCursor {
    /** Up to this many frames ahead, reading on to a frame is cheaper than seeking to it. */
    private static final int MAX_READ_PAST = 16;

    private long lastWanted = Long.MAX_VALUE;

    ImageCursor(Connection connection, Offsets offsets, TopicPartition partition) {
        super(connection, offsets, partition);
    }

    /** The file at an offset, unless retention has deleted it. */
    Optional<byte[]> at(long offset) {
        if (offset <= lastWanted || offset - lastWanted > MAX_READ_PAST + fetched.size()) {
            seek(offset);
        }
        lastWanted = offset;
        while (!fetched.isEmpty() || fetchMore()) {
            if (fetched.element().offset() > offset) {
                break;
            } else if (fetched.element().offset() == offset) {
                return Optional.ofNullable(fetched.remove().value());
            }
            fetched.remove();
        }
        return Optional.empty();
    }
}
