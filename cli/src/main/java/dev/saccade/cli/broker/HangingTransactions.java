package dev.saccade.cli.broker;

import static dev.saccade.protocol.ClusterException.await;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.TopicMetadata;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionListing;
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

    /**
     * Aborts every hanging transaction, and returns the partitions that were freed. Kafka sends a transaction's
     * markers together, so as a rule its offsets hang with its results, and the processor segments its frames again.
     */
    static List<TopicPartition> abortAll(Admin admin) {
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
            return List.of();
        }
        Set<Membership> known = knownToCoordinator(admin);
        // Only one that was open both before and after the coordinator was asked cannot have ended in the usual way.
        hanging.retainAll(openOn(admin, partitions));
        hanging.removeIf(open -> known.contains(new Membership(open.partition(), open.producerId())));
        for (Open open : hanging) {
            AbortTransactionSpec abort = new AbortTransactionSpec(
                    open.partition(), open.producerId(), (short) open.producerEpoch(), open.coordinatorEpoch());
            await(admin.abortTransaction(abort).all(), "abort a hanging transaction on " + open.partition());
        }
        return hanging.stream().map(Open::partition).distinct().toList();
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
