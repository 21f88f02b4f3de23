package dev.saccade.processor;

import dev.saccade.protocol.CameraRecords;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.JsonFrames;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The records of the frames topic that the processor has already handled, as far as retention has left them. */
interface FrameHistory {
    /** Gives a camera's records from the offset {@code first} to the offset {@code last}, in order. */
    void read(int partition, String camera, long first, long last, Consumer<ConsumerRecord<byte[], byte[]>> action);

    /** Reads them from the cluster. That is seldom needed, so each reading has a consumer of its own. */
    static FrameHistory of(Connection connection, String topic, JsonFrames json) {
        return (partition, camera, first, last, action) -> {
            try (CameraRecords records = new CameraRecords(connection, json)) {
                records.read(new TopicPartition(topic, partition), camera, first, last)
                        .forEachRemaining(action);
            }
        };
    }
}
