package dev.saccade.processor;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * The largest record that each output topic takes. One that the broker refuses fails its whole transaction, again at
 * every restart, so sizes are checked before sending.
 *
 * @param byTopic each topic's {@code max.message.bytes}
 * @param requestBytes the producer's {@code max.request.size}
 */
record RecordLimits(Map<String, Long> byTopic, long requestBytes) {
    /** More than a record's key, headers and framing can take. */
    private static final int OVERHEAD_BYTES = 2048;

    /** Reads the limits as they are now. A topic whose settings may not be read is taken to have Saccade's own. */
    static RecordLimits read(Admin admin, Topics topics, long requestBytes) {
        Map<String, Long> byTopic = new HashMap<>();
        for (String topic : topics.outputs()) {
            try {
                byTopic.put(topic, TopicLayout.setting(admin, topic, TopicConfig.MAX_MESSAGE_BYTES_CONFIG));
            } catch (ClusterException e) {
                if (!e.isCausedBy(AuthorizationException.class)) {
                    throw e;
                }
            }
        }
        return new RecordLimits(byTopic, requestBytes);
    }

    /** Why a value cannot go on a topic, if it cannot. The words follow the value's name. */
    Optional<String> refusal(String topic, byte[] value) {
        long topicBytes = byTopic.getOrDefault(topic, (long) Topics.MAX_RECORD_BYTES);
        if (value.length + OVERHEAD_BYTES <= Math.min(topicBytes, requestBytes)) {
            return Optional.empty();
        }
        return Optional.of("is too large for " + topic + " at " + value.length + " bytes; raise "
                + (topicBytes <= requestBytes
                        ? TopicConfig.MAX_MESSAGE_BYTES_CONFIG + " on that topic"
                        : ProducerConfig.MAX_REQUEST_SIZE_CONFIG + " in the Kafka settings")
                + ", and restart the processor");
    }
}
