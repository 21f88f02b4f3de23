package dev.saccade.processor;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;

/** The processor's Kafka Streams properties: every departure from Kafka's defaults, with its reason. */
final class StreamsSettings {
    /** The least that brokers allow by default. No processor commits while its group waits for one that has died. */
    static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);

    private StreamsSettings() {}

    /** Saccade's settings, then the operator's, then the few that are not the operator's to change. */
    static Properties of(Connection connection, Topics topics, StateDirectory state, int threads) {
        Properties properties = connection.settings(defaults(state));
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, topics.processorGroup());
        properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, threads);
        return properties;
    }

    private static Map<String, Object> defaults(StateDirectory state) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, state.folder().toString());
        settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, SharedRocksDbMemory.class);
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        settings.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);

        // For a backlog. The processor asks for a commit at once whenever someone may be waiting for the mask.
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
        // A request carries one batch for each partition, and Kafka's usual batch is smaller than one mask.
        settings.put(ProducerConfig.BATCH_SIZE_CONFIG, Connection.BATCH_BYTES);
        // The next transaction often finds the last one still being closed; the default pause would cost three frames.
        // It is for the producer alone, because a consumer's heartbeat thread wakes this often.
        settings.put(StreamsConfig.producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 2);
        settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Topics.MAX_RECORD_BYTES);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2L * Topics.MAX_RECORD_BYTES);
        // For sending and committing alone, not for segmenting: see SendAtCommitProducer. It is also how long readers
        // wait if the only processor dies during a commit.
        settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 30_000);

        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 64);
        settings.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 64);
        // A thread may segment all that it has fetched before it polls again, and work that outlasts this is redone.
        // Heartbeats come from another thread, so a dead processor is still noticed within the session timeout.
        settings.put(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, (int)
                Duration.ofHours(24).toMillis());
        // A restart within this time keeps its partitions; after it, another processor takes them.
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, (int) SESSION_TIMEOUT.toMillis());
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
        settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), state.identity());
        // State is small and restores quickly, so a new processor takes its share without warming up for ten minutes.
        settings.put(StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG, Long.MAX_VALUE);
        // A restore holds this many records in memory for each partition, and a record is a camera's whole state.
        settings.put(StreamsConfig.restoreConsumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 16);
        return settings;
    }
}
