package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.options.Addresses;
import dev.saccade.protocol.ClusterWatchdog;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.TopicMetadata;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The broker as a process of its own, killed while a transaction is open. */
@Timeout(240)
@Tag("slow")
class BrokerRestartTest {
    private static final TopicPartition TIMINGS = new TopicPartition("saccade.timings", 0);
    private static final TopicPartition FRAMES = new TopicPartition("saccade.frames", 0);

    private final int port = Addresses.free(0);
    private final Connection connection = Connection.to("127.0.0.1:" + port);
    private final List<Service> services = new ArrayList<>();

    @TempDir
    Path folder;

    private Service start(Object... args) throws Exception {
        Service service = new Service(folder, args);
        services.add(service);
        return service;
    }

    private Service broker() throws Exception {
        Service broker = start("broker", "--port", port, "--data", folder.resolve("data"), "--partitions", 1);
        broker.await("Broker ready");
        return broker;
    }

    @AfterEach
    void killAll() {
        services.forEach(Service::close);
    }

    /** Writes a result and its frame's offset, and then goes away as a killed processor would. */
    private void killDuringTransaction(Service broker, int timeoutMs) throws Exception {
        Producer<byte[], byte[]> producer = new Connection(
                        connection.bootstrap(),
                        Map.of("transactional.id", "killed", "transaction.timeout.ms", String.valueOf(timeoutMs)))
                .producer();
        try (Consumer<byte[], byte[]> consumer = connection.consumer(Map.of("group.id", "group"))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(FRAMES, new OffsetAndMetadata(1)), consumer.groupMetadata());
            producer.send(new ProducerRecord<>(TIMINGS.topic(), new byte[1])).get();
            broker.close();
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    private void assertAborted() throws Exception {
        try (Admin admin = connection.admin()) {
            Offsets offsets = new Offsets(admin);
            Needs.eventually(
                    "the abort marker",
                    () -> offsets.lastStable(List.of(TIMINGS)).get(TIMINGS) == 2);
            assertThat(admin.listConsumerGroupOffsets(
                                    "group", new ListConsumerGroupOffsetsOptions().requireStable(true))
                            .partitionsToOffsetAndMetadata()
                            .get())
                    .isEmpty();
        }
        assertThat(Cluster.read(connection.bootstrap(), TIMINGS.topic())).isEmpty();
    }

    @Test
    void aTransactionThatTimedOutWhileTheBrokerWasDeadIsAbortedAndASecondBrokerIsRefusedTheFolder() throws Exception {
        killDuringTransaction(broker(), 3000);
        Service broker = broker();
        assertAborted();
        assertThat(broker.log().lines()).containsExactly("Broker ready at " + connection.bootstrap());

        Service second = start("broker", "--port", 0, "--data", folder.resolve("data"));
        assertThat(second.exitStatus()).isEqualTo(ExitCode.CLUSTER);
        assertThat(second.log())
                .contains("another broker", folder.resolve("data").toString());
    }

    @Test
    void aTransactionThatItsCoordinatorHasForgottenIsNamedWhileItHangsAndAbortedAtTheNextStart() throws Exception {
        killDuringTransaction(broker(), 600_000);
        Service stillKnown = broker();
        try (Admin admin = connection.admin();
                ClusterWatchdog watchdog =
                        new ClusterWatchdog(admin, connection.bootstrap(), List.of(TIMINGS.topic()))) {
            long now = System.nanoTime();
            assertThat(watchdog.blockedPartitions(now)).isEmpty();
            assertThat(watchdog.blockedPartitions(now + Duration.ofMinutes(2).toNanos()))
                    .containsExactly(TIMINGS);
        }
        stillKnown.close();

        for (Path file : Street.listed(folder.resolve("data/__transaction_state-0"), ".log")) {
            Files.write(file, new byte[0]);
        }
        assertThat(broker().log()).contains("aborted", TIMINGS.toString());
        assertAborted();
    }

    @Test
    void aTransactionWhoseOffsetsAloneHaveTheirMarkerIsCommittedAndWritesGoToTheDisk() throws Exception {
        Service first = broker();
        Path results = folder.resolve("data/" + TIMINGS + "/00000000000000000000.log");
        byte[] withoutMarker;
        try (Producer<byte[], byte[]> producer =
                        new Connection(connection.bootstrap(), Map.of("transactional.id", "cut")).producer();
                Consumer<byte[], byte[]> consumer = connection.consumer(Map.of("group.id", "group"));
                Admin admin = connection.admin()) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(FRAMES, new OffsetAndMetadata(1)), consumer.groupMetadata());
            producer.send(new ProducerRecord<>(TIMINGS.topic(), new byte[1])).get();
            withoutMarker = Files.readAllBytes(results);
            producer.commitTransaction();
            Needs.eventually(
                    "the end of the transaction",
                    () -> admin.describeTransactions(List.of("cut"))
                                    .description("cut")
                                    .toCompletionStage()
                                    .toCompletableFuture()
                                    .join()
                                    .state()
                            == TransactionState.COMPLETE_COMMIT);
            for (String topic : List.of(FRAMES.topic(), TIMINGS.topic(), "__consumer_offsets", "__transaction_state")) {
                assertThat(TopicMetadata.numericSettings(admin, topic)).containsEntry("flush.messages", 1L);
            }
        }
        first.close();
        Files.write(results, withoutMarker);

        assertThat(broker().log()).contains("committed", TIMINGS.toString()).doesNotContain("aborted");
        assertThat(Cluster.read(connection.bootstrap(), TIMINGS.topic())).hasSize(1);
    }

    @Test
    void aBrokerThatLosesItsDiskSaysSoAndSoDoesAServiceThatLosesItsBroker() throws Exception {
        Service broker = broker();
        Service sink = start("sink", "--bootstrap", connection.bootstrap(), "--no-files", "--no-viewer");
        sink.await("Reading");
        Files.move(folder.resolve("data"), folder.resolve("gone"));
        assertThat(broker.exitStatus()).isEqualTo(ExitCode.FAILED);
        assertThat(broker.log()).contains("the broker stopped", "is gone");
        sink.await("the broker at 127.0.0.1:" + port + " does not answer");
        sink.terminate();
        assertThat(sink.log()).as("the summary of an orderly end").contains("0 segmented", "does not answer");
    }

    @Test
    void theTemporaryFolderOfAKilledProcessIsRemovedByTheNextAndNoOtherIs() throws Exception {
        Path users = Files.createDirectory(folder.resolve("saccade-out"));
        Service broker = start("broker", "--port", 0, "--partitions", 1);
        broker.await("Broker ready");
        List<Path> before = temporaryFolders();
        assertThat(before).hasSize(2).contains(users);
        assertThat(runAsLauncherDoes()).isEmpty();
        assertThat(temporaryFolders()).isEqualTo(before);
        broker.close();
        assertThat(runAsLauncherDoes()).isEmpty();
        assertThat(temporaryFolders()).containsExactly(users);
    }

    /** Runs a command that has Kafka's client fail, in a temporary folder of its own, and returns what Kafka logged. */
    private List<String> runAsLauncherDoes() throws Exception {
        String option = "-Dsaccade.temporary=" + Files.createTempDirectory(folder, "saccade-");
        try (Service sink = new Service(option, folder, "sink", "--bootstrap", "no port")) {
            assertThat(sink.exitStatus()).isEqualTo(ExitCode.CLUSTER);
            return sink.log()
                    .lines()
                    .filter(line -> !line.startsWith("saccade: "))
                    .toList();
        }
    }

    private List<Path> temporaryFolders() throws Exception {
        return Street.listed(folder, "").stream()
                .filter(path -> path.getFileName().toString().startsWith("saccade-"))
                .sorted()
                .toList();
    }
}
