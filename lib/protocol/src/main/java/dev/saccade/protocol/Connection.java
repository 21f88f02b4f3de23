package dev.saccade.protocol;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Future;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.ForwardingAdmin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The way to a cluster.
 *
 * @param properties the operator's Kafka settings, which win over Saccade's own
 */
public record Connection(String bootstrap, Map<String, String> properties) {
    /** A producer's batch. Several video packets or masks fit, and Kafka's usual limit of 1 MB is far off. */
    public static final int BATCH_BYTES = 256 << 10;

    /** Long enough for a TLS and SASL handshake over a slow link, and short enough to wait for. */
    private static final int CONTACT_TIMEOUT_MS = 10_000;

    /** A connection with no settings. */
    public static Connection to(String bootstrap) {
        return new Connection(bootstrap, Map.of());
    }

    /** A client's settings: ours, then the operator's. */
    public Properties settings(Map<String, Object> ours) {
        Properties settings = new Properties();
        settings.putAll(ours);
        settings.putAll(properties);
        settings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrap);
        return settings;
    }

    /**
     * An admin client that has reached the cluster. Closing it does not wait for answers from a broker that has gone.
     */
    public Admin admin() {
        Admin admin;
        try {
            admin = new ForwardingAdmin(Utils.propsToMap(settings(Map.of()))) {
                @Override
                public void close() {
                    close(Duration.ZERO);
                }
            };
        } catch (KafkaException e) {
            throw new ClusterException("cannot connect to " + bootstrap, e);
        }
        try {
            ClusterException.await(
                    admin.describeCluster(new DescribeClusterOptions().timeoutMs(CONTACT_TIMEOUT_MS))
                            .clusterId(),
                    "connect to " + bootstrap);
            return admin;
        } catch (ClusterException e) {
            admin.close(Duration.ZERO);
            if (e.isCausedBy(TimeoutException.class)) {
                throw new ClusterException(
                        "no Kafka broker answered at " + bootstrap
                                + " within 10 s; check --bootstrap and any TLS or SASL settings, or start one with `saccade broker`");
            }
            throw e;
        }
    }

    /** A producer that sends records promptly and in order, and takes the largest frames. */
    public Producer<byte[], byte[]> producer() {
        return producer(Duration.ofMinutes(1));
    }

    /** The same, with the longest that a send may wait for the topic's metadata or for room, before it fails. */
    public Producer<byte[], byte[]> producer(Duration maxBlock) {
        Map<String, Object> ours = Map.of(
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                maxBlock.toMillis(),
                // Packets that are sent together then share a request.
                ProducerConfig.LINGER_MS_CONFIG,
                2,
                ProducerConfig.BATCH_SIZE_CONFIG,
                BATCH_BYTES,
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                Topics.MAX_RECORD_BYTES,
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                4L * Topics.MAX_RECORD_BYTES);
        return new KafkaProducer<>(settings(ours), new ByteArraySerializer(), new ByteArraySerializer()) {
            /** A record with no timestamp gets the wall clock's, since the producer's own is the {@link SteadyClock}. */
            @Override
            public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
                long timestamp = Objects.requireNonNullElseGet(record.timestamp(), System::currentTimeMillis);
                return super.send(
                        new ProducerRecord<>(
                                record.topic(),
                                record.partition(),
                                timestamp,
                                record.key(),
                                record.value(),
                                record.headers()),
                        callback);
            }
        };
    }

    /**
     * A consumer of committed records, which commits nothing by itself, with some settings that the operator cannot
     * change.
     */
    public org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer(Map<String, Object> fixed) {
        Properties settings = settings(Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false));
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.putAll(fixed);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** The address alone: the settings may hold passwords. */
    @Override
    public String toString() {
        return bootstrap;
    }
}
