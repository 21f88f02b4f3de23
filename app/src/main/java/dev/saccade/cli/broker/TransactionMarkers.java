package dev.saccade.cli.broker;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.requests.TransactionResult;
import org.apache.kafka.common.requests.WriteTxnMarkersRequest;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Reads and writes the markers that end a transaction on each of its partitions. Kafka's public clients hide the
 * markers and can write only an abort, so this reads the broker's log files and sends the coordinator's own request.
 */
final class TransactionMarkers {
    private static final int TIMEOUT_MS = 30_000;

    private TransactionMarkers() {}

    /**
     * Whether a partition in a broker's folder shows a transaction as committed. A Kafka 4 producer has a new epoch for
     * each transaction, and the marker has the next one. An older producer keeps its epoch, which so names no one
     * transaction, and the answer is then false.
     */
    static boolean isCommitted(Path data, long producerId, int epoch) throws IOException {
        for (Path partition : sortedEntries(data)) {
            if (Files.isDirectory(partition) && holdsCommit(partition, producerId, epoch)) {
                return true;
            }
        }
        return false;
    }

    private static boolean holdsCommit(Path partition, long producerId, int epoch) throws IOException {
        boolean open = false;
        for (Path segment : sortedEntries(partition)) {
            if (!segment.toString().endsWith(".log")) {
                continue;
            }
            FileRecords records;
            try {
                records = FileRecords.open(segment.toFile(), /* mutable= */ false);
            } catch (NoSuchFileException deletedByRetention) {
                continue;
            }
            try {
                for (RecordBatch batch : records.batches()) {
                    if (batch.producerId() != producerId) {
                        continue;
                    } else if (open && batch.isControlBatch()) {
                        return batch.producerEpoch() == epoch + 1 && isCommit(batch);
                    }
                    open = !batch.isControlBatch() && batch.producerEpoch() == epoch;
                }
            } finally {
                // Closing the records themselves would try to cut off what the broker has appended meanwhile.
                records.channel().close();
            }
        }
        return false;
    }

    /** Compaction may have left a marker's batch empty. */
    private static boolean isCommit(RecordBatch marker) {
        return marker.iterator().hasNext()
                && ControlRecordType.parse(marker.iterator().next().key()) == ControlRecordType.COMMIT;
    }

    private static List<Path> sortedEntries(Path folder) throws IOException {
        if (!Files.isReadable(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    /** Commits, on one partition, the transaction that a producer has open there with this epoch. */
    static void commit(
            Connection connection,
            Node broker,
            TopicPartition partition,
            long producerId,
            int epoch,
            int coordinatorEpoch)
            throws IOException {
        WriteTxnMarkersRequest.Builder request =
                new WriteTxnMarkersRequest.Builder(List.of(new WriteTxnMarkersRequest.TxnMarkerEntry(
                        producerId,
                        (short) (epoch + 1),
                        coordinatorEpoch,
                        TransactionResult.COMMIT,
                        List.of(partition),
                        /* transactionVersion= */ (short) 2)));
        try (Metrics metrics = new Metrics();
                NetworkClient client = ClientUtils.createNetworkClient(
                        new AdminClientConfig(connection.settings(Map.of())),
                        List.of(connection.bootstrap()),
                        "saccade-markers",
                        metrics,
                        "saccade-markers",
                        new LogContext(),
                        new ApiVersions(),
                        Time.SYSTEM,
                        /* maxInFlightRequestsPerConnection= */ 1,
                        TIMEOUT_MS,
                        /* metadata= */ null,
                        new ManualMetadataUpdater(List.of(broker)),
                        new DefaultHostResolver(),
                        /* throttleTimeSensor= */ null,
                        /* clientTelemetrySender= */ null)) {
            if (!NetworkClientUtils.awaitReady(client, broker, Time.SYSTEM, TIMEOUT_MS)) {
                throw new IOException("the broker did not answer");
            }
            ClientResponse response = NetworkClientUtils.sendAndReceive(
                    client,
                    client.newClientRequest(broker.idString(), request, Time.SYSTEM.milliseconds(), true),
                    Time.SYSTEM);
            Set<Errors> errors = response.responseBody().errorCounts().keySet();
            if (!errors.equals(Set.of(Errors.NONE))) {
                throw new ClusterException("could not commit a hanging transaction on " + partition + ": " + errors);
            }
        }
    }
}
