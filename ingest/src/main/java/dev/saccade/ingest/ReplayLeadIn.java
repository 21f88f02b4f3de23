package dev.saccade.ingest;

import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.CameraRecords;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.VideoRecords;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Finds the packets before a replay's range that a camera's first frames in the range refer to. */
final class ReplayLeadIn {
    /** About the records of a few cameras between two key frames. Each further step back is four times as long. */
    private static final long FIRST_STEP = 256;

    private ReplayLeadIn() {}

    /**
     * The camera's records from a key frame up to, but without, its first record in the range. If retention has deleted
     * the key frame there are none, and the frames until the next one will be rejected.
     *
     * @param oldest the partition's first offset
     */
    static Iterator<ConsumerRecord<byte[], byte[]>> before(
            CameraRecords records, ConsumerRecord<byte[], byte[]> first, String camera, long oldest) {
        TopicPartition partition = new TopicPartition(first.topic(), first.partition());
        String run = HeaderCodec.read(first.headers()).run();
        // Oldest first. Frames that follow a key frame other than an IDR frame may refer to the group before it.
        List<KeyFrame> keyFrames = new ArrayList<>();
        keyFrame(first).ifPresent(keyFrames::add);
        boolean runStarted = false;
        for (long end = first.offset(), step = FIRST_STEP;
                end > oldest && !runStarted && !isEnough(keyFrames);
                end -= step, step *= 4) {
            List<KeyFrame> found = new ArrayList<>();
            for (var earlier = records.read(partition, camera, Math.max(oldest, end - step), end - 1);
                    earlier.hasNext(); ) {
                ConsumerRecord<byte[], byte[]> record = earlier.next();
                if (VideoRecords.readIfValid(record.headers(), record.value()).isPresent()
                        && !HeaderCodec.read(record.headers()).run().equals(run)) {
                    runStarted = true;
                    found.clear();
                } else {
                    keyFrame(record).ifPresent(found::add);
                }
            }
            keyFrames.addAll(0, found);
        }
        if (keyFrames.isEmpty()) {
            return Collections.emptyIterator();
        }
        int last = keyFrames.size() - 1;
        KeyFrame start = keyFrames.get(keyFrames.get(last).idr() ? last : Math.max(0, last - 1));
        return records.read(partition, camera, start.offset(), first.offset() - 1);
    }

    private record KeyFrame(long offset, boolean idr) {}

    private static boolean isEnough(List<KeyFrame> keyFrames) {
        return keyFrames.size() > 1 || (!keyFrames.isEmpty() && keyFrames.get(0).idr());
    }

    private static Optional<KeyFrame> keyFrame(ConsumerRecord<byte[], byte[]> record) {
        return VideoRecords.readIfValid(record.headers(), record.value())
                .filter(VideoPacket::canStartDecoding)
                .map(packet -> new KeyFrame(record.offset(), packet.accessUnit().isIdr()));
    }
}
