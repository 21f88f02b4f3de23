package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.cli.broker.EmbeddedBroker;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.TopicSetup;
import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/** The integration tests' one broker: Apache Kafka's image where Docker runs, and the embedded broker elsewhere. */
public final class Cluster {
    private static String bootstrap;

    private Cluster() {}

    public static synchronized String bootstrap() throws IOException {
        if (bootstrap != null) {
            return bootstrap;
        }
        boolean engine = System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock"));
        if (engine && DockerClientFactory.instance().isDockerAvailable()) {
            KafkaContainer container = new KafkaContainer("apache/kafka:4.4.0");
            container.start();
            bootstrap = container.getBootstrapServers();
        } else {
            bootstrap =
                    new EmbeddedBroker(Files.createTempDirectory(Path.of("target"), "broker"), 0, Map.of()).bootstrap();
        }
        return bootstrap;
    }

    /** All that is committed on a topic. */
    public static List<ConsumerRecord<byte[], byte[]>> read(String address, String topic) {
        try (Consumer<byte[], byte[]> consumer =
                Connection.to(address).consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10))) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
            return records;
        }
    }

    /** Creates Saccade's topics under a prefix, with one partition each, leaving alone those that are given. */
    public static Topics topics(String prefix, NewTopic... existing) throws Exception {
        Topics topics = new Topics(prefix);
        try (Admin admin = Connection.to(bootstrap()).admin()) {
            admin.createTopics(List.of(existing)).all().get();
            new TopicSetup(admin, topics, new TopicLayout(1, Duration.ofHours(1), 1 << 28))
                    .prepare(TopicNeeds.usual(topics));
        }
        return topics;
    }

    /** Publishes a value for a camera, so many times. */
    public static void publish(String topic, String camera, byte[] value, FrameHeaders headers, int times)
            throws Exception {
        try (Producer<byte[], byte[]> producer = Connection.to(bootstrap()).producer()) {
            IntStream.range(0, times)
                    .mapToObj(i -> producer.send(
                            new ProducerRecord<>(topic, 0, camera.getBytes(UTF_8), value, HeaderCodec.write(headers))))
                    .toList()
                    .forEach(sent -> ClusterException.await(sent, "publish"));
        }
    }

    /** Deletes what a topic of one partition holds, as retention would. */
    public static void expire(String topic) throws Exception {
        try (Admin admin = Connection.to(bootstrap()).admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
                    .all()
                    .get();
        }
    }

    static List<Timings> timings(String address, String prefix) {
        return read(address, prefix + ".timings").stream()
                .map(record -> Json.read(record.value(), Timings.class))
                .toList();
    }
}
