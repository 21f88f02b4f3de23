package dev.saccade.processor;

import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.TopicMetadata;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sizes and timestamps that each output topic takes. A record that the broker refuses fails its whole transaction,
 * again at every restart, so both are checked before sending.
 *
 * @param byTopic each topic's settings that are numbers. One that is missing is taken to be Kafka's default, but the
 *     largest record to be Saccade's
 * @param requestBytes the producer's {@code max.request.size}
 */
record OutputLimits(Map<String, Map<String, Long>> byTopic, long requestBytes, BrokerClock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(OutputLimits.class);

    /** More than a record's key and framing can take. */
    private static final int OVERHEAD_BYTES = 1024;
    /** For the time until a record is sent, and for the difference between the processor's clock and the broker's. */
    private static final long MARGIN_MS = Duration.ofMinutes(5).toMillis();

    /** A result may be deleted early by at most its topic's retention over this. */
    private static final int RETENTION_DIVISOR = 10;

    private static final long WEEK_MS = Duration.ofDays(7).toMillis();
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();
    /** Before Kafka 3.6, one setting held for both directions. */
    private static final String MAX_DIFFERENCE = "message.timestamp.difference.max.ms";

    /** Reads the settings as they are now. */
    static OutputLimits read(Admin admin, Topics topics, long requestBytes) {
        Map<String, Map<String, Long>> byTopic = new HashMap<>();
        topics.outputs().forEach(topic -> byTopic.put(topic, TopicMetadata.numericSettings(admin, topic)));
        List<String> unread = topics.outputs().stream()
                .filter(topic -> byTopic.getOrDefault(topic, Map.of()).isEmpty())
                .toList();
        if (!unread.isEmpty()) {
            LOG.warn(
                    "this account lacks DescribeConfigs on {}, so a record that one of them refuses will stop the processor",
                    unread);
        }
        return new OutputLimits(byTopic, requestBytes, new BrokerClock(System::currentTimeMillis));
    }

    private long setting(String topic, String name, long otherwise) {
        return byTopic.getOrDefault(topic, Map.of()).getOrDefault(name, otherwise);
    }

    /** Why a value cannot go on a topic with these headers, if it cannot. The words follow the value's name. */
    Optional<String> refusal(String topic, byte[] value, Headers headers) {
        long topicBytes = setting(topic, TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Topics.MAX_RECORD_BYTES);
        long bytes = (long) value.length + OVERHEAD_BYTES;
        for (Header header : headers) {
            bytes += HeaderCodec.sizeOf(header);
        }
        if (bytes <= Math.min(topicBytes, requestBytes)) {
            return Optional.empty();
        }
        return Optional.of("is too large for " + topic + " at " + value.length + " bytes; raise "
                + (topicBytes <= requestBytes
                        ? TopicConfig.MAX_MESSAGE_BYTES_CONFIG + " on that topic"
                        : ProducerConfig.MAX_REQUEST_SIZE_CONFIG + " in the Kafka settings")
                + ", and restart the processor");
    }

    /**
     * The timestamp for a frame's output: the frame's own, unless it has none or the topic would refuse it. Nor may it be
     * over an hour ahead on any topic, since Kafka deletes nothing by age from such a record on until its time has come.
     */
    long timestamp(String topic, long frameMs) {
        long nowMs = clock.millis();
        long eitherWayMs = setting(topic, MAX_DIFFERENCE, Long.MAX_VALUE);
        long maxAgeMs = setting(topic, TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG, eitherWayMs);
        long maxLeadMs =
                Math.min(HOUR_MS, setting(topic, TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG, eitherWayMs));
        boolean fits = frameMs > 0
                && nowMs - frameMs < maxAgeMs - MARGIN_MS
                && (frameMs <= nowMs || frameMs - nowMs < maxLeadMs - MARGIN_MS);
        return fits ? frameMs : nowMs;
    }

    /**
     * Whether retention could delete an output well before its time. Kafka deletes a partition's log segments in order,
     * each when its newest timestamp has expired. So a record with an old timestamp is safe behind a recent one, such as
     * the marker with which the broker ends every transaction.
     *
     * @param sinceMarkerMs the time since a transaction is known to have ended on the output's partition
     */
    boolean mayExpireEarly(String topic, long timestampMs, long sinceMarkerMs) {
        long retentionMs = setting(topic, TopicConfig.RETENTION_MS_CONFIG, WEEK_MS);
        return byTopic.containsKey(topic)
                && retentionMs >= 0
                && Math.min(clock.millis() - timestampMs, sinceMarkerMs) > retentionMs / RETENTION_DIVISOR;
    }
}
