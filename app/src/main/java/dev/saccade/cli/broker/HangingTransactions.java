package dev.saccade.cli.broker;

import static dev.saccade.protocol.ClusterException.await;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicMetadata;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/**
 * Frees partitions from hanging transactions. A transaction hangs when a partition holds it open although its
 * coordinator has finished with it, so that no timeout will ever end it and no reader gets past it.
 */
final class HangingTransactions {
    private HangingTransactions() {}

    private record Open(
            TopicPartition partition, long producerId, int producerEpoch, int coordinatorEpoch, long firstOffset) {}

    private record Membership(TopicPartition partition, long producerId) {}

    /** The partitions on which a hanging transaction was ended, by its outcome. */
    record Ended(List<TopicPartition> committed, List<TopicPartition> aborted) {}

    /**
     * Ends every hanging transaction of the broker whose folder is {@code data}. One that is committed on another
     * partition is committed, or its frames' offsets would stand without their results. Any other is aborted, and the
     * processor segments its frames again.
     */
    static Ended endAll(Connection connection, Admin admin, Path data) throws IOException {
        Ended ended = new Ended(new ArrayList<>(), new ArrayList<>());
        for (Open open : find(admin)) {
            TopicPartition partition = open.partition();
            if (TransactionMarkers.isCommitted(data, open.producerId(), open.producerEpoch())) {
                Node broker = await(admin.describeCluster().nodes(), "find the broker")
                        .iterator()
                        .next();
                TransactionMarkers.commit(
                        connection,
                        broker,
                        partition,
                        open.producerId(),
                        open.producerEpoch(),
                        open.coordinatorEpoch());
                ended.committed().add(partition);
            } else {
                AbortTransactionSpec abort = new AbortTransactionSpec(
                        partition, open.producerId(), (short) open.producerEpoch(), open.coordinatorEpoch());
                await(admin.abortTransaction(abort).all(), "abort a hanging transaction on " + partition);
                ended.aborted().add(partition);
            }
        }
        return ended;
    }

    private static Set<Open> find(Admin admin) {
        List<TopicPartition> partitions =
                await(
                                admin.listTopics(new ListTopicsOptions().listInternal(true))
                                        .names(),
                                "list the topics")
                        .stream()
                        .flatMap(topic -> TopicMetadata.partitions(admin, topic).stream())
                        .toList();
        Set<Open> hanging = openOn(admin, partitions);
        if (hanging.isEmpty()) {
            return hanging;
        }
        Set<Membership> known = knownToCoordinator(admin);
        // Only one that was open both before and after the coordinator was asked cannot have ended in the usual way.
        hanging.retainAll(openOn(admin, partitions));
        hanging.removeIf(open -> known.contains(new Membership(open.partition(), open.producerId())));
        return hanging;
    }

    private static Set<Open> openOn(Admin admin, List<TopicPartition> partitions) {
        Set<Open> open = new HashSet<>();
        await(admin.describeProducers(partitions).all(), "list the open transactions")
                .forEach((partition, state) -> {
                    for (ProducerState producer : state.activeProducers()) {
                        producer.currentTransactionStartOffset()
                                .ifPresent(first -> open.add(new Open(
                                        partition,
                                        producer.producerId(),
                                        producer.producerEpoch(),
                                        Math.max(0, producer.coordinatorEpoch().orElse(0)),
                                        first)));
                    }
                });
        return open;
    }

    /** The partitions to which the coordinator has yet to send each producer's marker. */
    private static Set<Membership> knownToCoordinator(Admin admin) {
        awaitCoordinator(admin);
        List<String> ids = await(admin.listTransactions().all(), "list the transactions").stream()
                .map(TransactionListing::transactionalId)
                .toList();
        Set<Membership> known = new HashSet<>();
        await(admin.describeTransactions(ids).all(), "describe the transactions")
                .values()
                .forEach(transaction -> transaction
                        .topicPartitions()
                        .forEach(partition -> known.add(new Membership(partition, transaction.producerId()))));
        return known;
    }

    /**
     * A broker that has only just started lists no transactions, which would make all seem to hang. A question about
     * one id, unlike the list, is asked again until the coordinator has read its log.
     */
    private static void awaitCoordinator(Admin admin) {
        try {
            await(admin.describeTransactions(List.of("saccade-any")).all(), "reach the transaction coordinator");
        } catch (ClusterException e) {
            if (!e.isCausedBy(TransactionalIdNotFoundException.class)) {
                throw e;
            }
        }
    }
}
