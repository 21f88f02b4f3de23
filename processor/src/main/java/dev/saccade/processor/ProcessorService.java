package dev.saccade.processor;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.jspecify.annotations.Nullable;

/** The running Kafka Streams application. */
public final class ProcessorService implements AutoCloseable {
    private final Slot slot;
    private final KafkaStreams streams;
    private volatile @Nullable Throwable failure;

    /**
     * Starts the application. The topics must exist.
     *
     * @param stateFolder for this cluster and these topics alone
     * @param listener told of every record, on the stream threads
     */
    public ProcessorService(
            Connection connection,
            Topics topics,
            ProcessorSettings settings,
            Workers workers,
            Path stateFolder,
            java.util.function.Consumer<Timings> listener) {
        slot = Slot.take(stateFolder);
        NewestFrames newest = new NewestFrames();
        Topology topology = SegmentationTopology.build(new Wiring(
                topics, workers.model(), settings, workers::ofThisThread, newest, Clock.systemUTC(), listener));
        Properties properties = connection.settings(defaults(workers.count()));
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, topics.processorGroup());
        streams = new KafkaStreams(topology, properties, new Clients(newest, settings.skipUnmarked()));
        streams.setUncaughtExceptionHandler(error -> {
            failure = error;
            return StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
    }

    private Map<String, Object> defaults(int threads) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, threads);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, slot.folder().toString());
        settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, SmallStores.class);
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        // For a backlog. The processor asks for a commit at once whenever someone may be waiting for the mask.
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 400);
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        // The next transaction often finds the last one still being closed; the default pause would cost three frames.
        settings.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 2);
        settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Topics.MOST_RECORD_BYTES);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2L * Topics.MOST_RECORD_BYTES);
        // A thread commits all its tasks together, so one transaction may span a slow frame from each.
        settings.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 30_000);
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 64);
        settings.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 64);
        // A restart within this time keeps its partitions; after it, another processor takes them.
        settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 15_000);
        settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
        settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), slot.identity());
        // State is small and restores quickly, so a new processor takes its share without warming up for ten minutes.
        settings.put(StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG, Long.MAX_VALUE);
        settings.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        return settings;
    }

    /** Whether it holds its partitions and is taking frames. */
    public boolean isRunning() {
        return streams.state() == KafkaStreams.State.RUNNING;
    }

    /** Throws what stopped the application, if anything has. */
    public void requireAlive() {
        Throwable error = failure;
        if (error != null) {
            throw new ClusterException("the processor stopped", error);
        }
    }

    /** Commits, and leaves the group, so that other processors take over without waiting. */
    @Override
    public void close() {
        streams.close(CloseOptions.timeout(Duration.ofSeconds(15))
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        slot.close();
    }

    private record Clients(NewestFrames newest, boolean skipUnmarked) implements KafkaClientSupplier {
        @Override
        public Admin getAdmin(Map<String, Object> settings) {
            return Admin.create(settings);
        }

        @Override
        public Producer<byte[], byte[]> getProducer(Map<String, Object> settings) {
            return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        }

        @Override
        public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
            return new CatchingUpConsumer(settings, newest, skipUnmarked);
        }

        @Override
        public Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> settings) {
            return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        }

        @Override
        public Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> settings) {
            return getRestoreConsumer(settings);
        }
    }
}
