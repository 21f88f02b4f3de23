package dev.saccade.processor;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Frames and hints in; the other topics out. A sink node is named after its topic. */
final class SegmentationTopology {
    private SegmentationTopology() {}

    static Topology build(TopologyResources resources) {
        Topics topics = resources.topics();
        // Streams' own extractor stops the application at a record with no timestamp.
        TimestampExtractor timestamps = (record, latest) -> Math.max(0, record.timestamp());
        Topology topology = new Topology()
                .addSource(timestamps, "frames", topics.frames(), topics.hints())
                .addProcessor("segment", new FrameProcessors(resources), "frames");
        for (String topic : topics.outputs()) {
            topology.addSink(topic, topic, new SourcePartition(), "segment");
        }
        return topology;
    }

    private record FrameProcessors(TopologyResources resources)
            implements ProcessorSupplier<byte[], byte[], byte[], byte[]> {
        @Override
        public Processor<byte[], byte[], byte[], byte[]> get() {
            return new FrameProcessor(resources);
        }

        /**
         * The store is on disk because only then does Streams keep its process id. With a new id, a restart would have
         * to wait for the old one's transaction to time out. Its cache lets only a transaction's last state through.
         */
        @Override
        public Set<StoreBuilder<?>> stores() {
            Map<String, String> changelog = Map.of(
                    TopicConfig.CLEANUP_POLICY_CONFIG, "compact,delete",
                    TopicConfig.RETENTION_MS_CONFIG,
                            String.valueOf(Duration.ofDays(7).toMillis()),
                    TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(TopicLayout.SEGMENT_BYTES),
                    TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0.1",
                    TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Topics.MAX_RECORD_BYTES));
            return Set.of(Stores.keyValueStoreBuilder(
                            Stores.persistentKeyValueStore(Topics.STATE_STORE), Serdes.Bytes(), Serdes.ByteArray())
                    .withLoggingEnabled(changelog)
                    .withCachingEnabled());
        }
    }

    /** Clients hash keys differently, so an output follows its frame and not its key. */
    private static final class SourcePartition implements StreamPartitioner<byte[], byte[]> {
        @Override
        public Optional<Set<Integer>> partitions(String topic, byte[] key, byte[] value, Headers headers, int count) {
            return Optional.ofNullable(HeaderCodec.number(headers, FrameHeaders.SOURCE_PARTITION))
                    .map(partition -> Set.of((int) (partition % count)));
        }

        @Override
        @SuppressWarnings("removal") // Abstract in the interface, though Streams calls the form with headers.
        public Optional<Set<Integer>> partitions(String topic, byte[] key, byte[] value, int count) {
            throw new UnsupportedOperationException("the partition is in the headers");
        }
    }
}
