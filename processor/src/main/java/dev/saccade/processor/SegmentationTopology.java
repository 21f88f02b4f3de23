package dev.saccade.processor;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Topics;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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
        TimestampExtractor timestamps = (record, latest) -> timestampOf(record, topics);
        Topology topology = new Topology()
                .addSource(timestamps, "frames", topics.inputs().toArray(String[]::new))
                .addProcessor("segment", new FrameProcessors(resources), "frames");
        for (String topic : topics.outputs()) {
            topology.addSink(topic, topic, new SourcePartition(), "segment");
        }
        return topology;
    }

    /** Of the records that it has fetched, Streams takes the earliest first. It would stop at one with no timestamp. */
    static long timestampOf(ConsumerRecord<?, ?> record, Topics topics) {
        boolean overtakes =
                record.topic().equals(topics.hints()) && record.headers().lastHeader(HintRecord.MASK_SEEN) != null;
        return overtakes ? 0 : Math.max(0, record.timestamp());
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
         * Its changelog is created with the other topics.
         */
        @Override
        public Set<StoreBuilder<?>> stores() {
            return Set.of(Stores.keyValueStoreBuilder(
                            Stores.persistentKeyValueStore(Topics.STATE_STORE), Serdes.Bytes(), Serdes.ByteArray())
                    .withCachingEnabled());
        }
    }

    /** Clients hash keys differently, so an output follows its frame and not its key. */
    private static final class SourcePartition implements StreamPartitioner<byte[], byte[]> {
        @Override
        public Optional<Set<Integer>> partitions(String topic, byte[] key, byte[] value, Headers headers, int count) {
            return Optional.ofNullable(HeaderCodec.number(headers, FrameHeaders.COPY_PARTITION))
                    .or(() -> Optional.ofNullable(HeaderCodec.number(headers, FrameHeaders.SOURCE_PARTITION)))
                    // The hints topic may have more partitions than the others.
                    .filter(partition -> partition < count)
                    .map(partition -> Set.of(partition.intValue()));
        }

        @Override
        @SuppressWarnings("removal") // Abstract in the interface, though Streams calls the form with headers.
        public Optional<Set<Integer>> partitions(String topic, byte[] key, byte[] value, int count) {
            throw new UnsupportedOperationException("the partition is in the headers");
        }
    }
}
