package dev.saccade.cli;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/** The integration tests' one broker: Apache Kafka's image where Docker runs, and the embedded broker elsewhere. */
final class Cluster {
    private static String bootstrap;

    private Cluster() {}

    static synchronized String bootstrap() throws IOException {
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
    static List<ConsumerRecord<byte[], byte[]>> read(String address, String topic) {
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

    static List<Timings> timings(String address, String prefix) {
        return read(address, prefix + ".timings").stream()
                .map(record -> Json.read(record.value(), Timings.class))
                .toList();
    }
}
