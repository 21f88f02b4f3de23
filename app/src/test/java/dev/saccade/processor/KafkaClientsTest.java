package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.cli.Cluster;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The processor's own consumer and producer. The test is in this module because it needs a broker. */
@Timeout(120)
@Tag("slow")
class KafkaClientsTest {
    private static final FrameHeaders LIVE = new FrameHeaders(null, "", null, true, null, false);
    private static final byte[] DOOR = "door".getBytes(UTF_8);

    private final NewestFrames newest = new NewestFrames();
    private final Losses losses = new Losses();

    private CatchingUpConsumer consumer(Topics topics, String... names) throws Exception {
        CatchingUpConsumer consumer = new CatchingUpConsumer(
                Map.of("bootstrap.servers", Cluster.bootstrap(), "max.poll.records", 8),
                topics.frames(),
                newest,
                new WorkerLoad(),
                new ProcessorSettings(JsonFrames.NONE, false, Duration.ofHours(1), () -> false),
                new ExpiredInput(topics, losses),
                () -> {});
        consumer.assign(
                List.of(names).stream().map(name -> new TopicPartition(name, 0)).toList());
        return consumer;
    }

    private static SendAtCommitProducer producer(Topics topics, String id, int timeoutMs) throws Exception {
        try (Admin admin = Connection.to(Cluster.bootstrap()).admin()) {
            SendAtCommitProducer producer = new SendAtCommitProducer(
                    Map.of(
                            "bootstrap.servers",
                            Cluster.bootstrap(),
                            "transactional.id",
                            id,
                            "transaction.timeout.ms",
                            timeoutMs),
                    OutputLimits.read(admin, topics.without(Set.of(topics.confidence(), topics.trace())), 1 << 20));
            producer.initTransactions();
            return producer;
        }
    }

    private static List<ConsumerRecord<byte[], byte[]>> nextBatch(CatchingUpConsumer consumer) {
        List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>();
        while (batch.isEmpty()) {
            consumer.poll(Duration.ofMillis(100)).forEach(batch::add);
        }
        return batch;
    }

    @Test
    void aLiveBacklogComesInOnePollAndARecordingAtTheUsualPace() throws Exception {
        Topics topics = Cluster.topics("catching-up");
        Cluster.publish(topics.frames(), "door", new byte[10], FrameHeaders.NONE, 8);
        Cluster.publish(topics.frames(), "door", new byte[10], LIVE, 100);
        try (CatchingUpConsumer consumer = consumer(topics, topics.frames())) {
            consumer.seekToBeginning(consumer.assignment());
            assertThat(nextBatch(consumer)).hasSize(8);
            assertThat(newest.isLagging(0)).isTrue();
            assertThat(nextBatch(consumer)).hasSize(100);
            assertThat(newest.isLagging(0)).isFalse();
        }
        assertThat(newest.take(0, DOOR, "", 106).hasLaterFrame()).isTrue();
        assertThat(newest.take(0, DOOR, "", 107).hasLaterFrame()).isFalse();
    }

    @Test
    void hintsAreNotTakenForNewerFrames() throws Exception {
        Topics topics = Cluster.topics("many-hints");
        Cluster.publish(topics.hints(), "door", "{}".getBytes(UTF_8), FrameHeaders.NONE, 500);
        Cluster.publish(topics.frames(), "door", new byte[10], LIVE, 1);
        try (CatchingUpConsumer consumer = consumer(topics, topics.frames(), topics.hints())) {
            consumer.seekToBeginning(consumer.assignment());
            int records = 0;
            while (records < 501) {
                records += nextBatch(consumer).size();
            }
        }
        assertThat(newest.take(0, DOOR, "", 0).hasLaterFrame()).isFalse();
    }

    @Test
    void framesThatExpiredUnreadAreCountedOnce() throws Exception {
        Topics topics = Cluster.topics("expired-input");
        TopicPartition frames = new TopicPartition(topics.frames(), 0);
        Cluster.publish(topics.frames(), "door", new byte[10], FrameHeaders.NONE, 7);
        Cluster.expire(topics.frames());
        try (CatchingUpConsumer consumer = consumer(topics, topics.frames())) {
            assertThatThrownBy(() -> nextBatch(consumer)).isInstanceOf(NoOffsetForPartitionException.class);
            assertThat(losses.count(Losses.Cause.EXPIRED)).isEqualTo(7);

            Cluster.publish(topics.frames(), "door", new byte[10], FrameHeaders.NONE, 3);
            Cluster.expire(topics.frames());
            Cluster.publish(topics.frames(), "door", new byte[10], FrameHeaders.NONE, 1);
            consumer.seek(frames, 2);
            assertThat(nextBatch(consumer))
                    .singleElement()
                    .matches(record -> record.offset() == 9 && ExpiredInput.isPlaceholder(record.value()));
            assertThat(nextBatch(consumer)).map(ConsumerRecord::offset).containsExactly(10L);
            assertThat(losses.count(Losses.Cause.EXPIRED)).isEqualTo(10);
        }
    }

    @Test
    void whatSomeoneElsesTopicHeldBeforeIsNoLoss() throws Exception {
        String theirs = Cluster.topics("trimmed").frames();
        Cluster.publish(theirs, "door", new byte[10], FrameHeaders.NONE, 7);
        Cluster.expire(theirs);
        try (CatchingUpConsumer consumer = consumer(new Topics("trimmed-by-others", theirs, "any", Set.of()), theirs)) {
            assertThatThrownBy(() -> nextBatch(consumer)).isInstanceOf(NoOffsetForPartitionException.class);
            assertThat(losses.count(Losses.Cause.EXPIRED)).isZero();
        }
    }

    @Test
    void aResultFrom1970OutlastsChecksOfRetentionBeforeAndAfterItsCommit() throws Exception {
        Topics topics = Cluster.topics("old-result");
        try (SendAtCommitProducer producer = producer(topics, "old", 60_000)) {
            producer.beginTransaction();
            var sent = producer.send(new ProducerRecord<>(topics.masks(), 0, 1000L, DOOR, new byte[] {1}));
            producer.flush();
            // The embedded broker checks every two seconds.
            Thread.sleep(2500);
            producer.commitTransaction();
            assertThat(sent.get().timestamp()).isEqualTo(1000);
        }
        Thread.sleep(2500);
        assertThat(Cluster.read(Cluster.bootstrap(), topics.masks()))
                .map(ConsumerRecord::timestamp)
                .containsExactly(1000L);
        // A reader that was waiting at the start would otherwise be out of range, and might skip to the end.
        TopicPartition masks = new TopicPartition(topics.masks(), 0);
        try (Admin admin = Connection.to(Cluster.bootstrap()).admin()) {
            assertThat(new Offsets(admin).starts(List.of(masks))).containsEntry(masks, 0L);
        }
    }

    @Test
    void aTakeoverAbortsOnlyItsOwnGroupsTransactionsThatHaveLongBeenOpen() throws Exception {
        Topics topics = Cluster.topics("takeover");
        String process = "-" + UUID.randomUUID() + "-";
        try (Admin admin = Connection.to(Cluster.bootstrap()).admin();
                SendAtCommitProducer dead = producer(topics, "group" + process + 1, 60_000);
                SendAtCommitProducer foreign = producer(topics, "group-b" + process + 1, 60_000);
                SendAtCommitProducer healthy = producer(topics, "group" + process + 2, 60_000)) {
            open(dead, topics);
            open(foreign, topics);
            Thread.sleep(4200);
            open(healthy, topics);
            new Takeover(admin, "group").abortAbandonedTransactions();
            foreign.commitTransaction();
            healthy.commitTransaction();
            assertThatThrownBy(dead::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }
    }

    private static void open(SendAtCommitProducer producer, Topics topics) {
        producer.beginTransaction();
        var sent = producer.send(new ProducerRecord<>(topics.masks(), DOOR));
        producer.flush();
        assertThat(sent).isDone();
    }

    @Test
    void workThatOutlastsTheTransactionTimeoutIsStillCommittedAndAbortedWorkIsNot() throws Exception {
        Topics topics = Cluster.topics("slow-frames");
        try (SendAtCommitProducer producer = producer(topics, "slow", 2000)) {
            producer.beginTransaction();
            var aborted = producer.send(new ProducerRecord<>(topics.masks(), new byte[] {0}));
            producer.abortTransaction();

            producer.beginTransaction();
            var first = producer.send(new ProducerRecord<>(topics.masks(), new byte[] {1}));
            // The timeout, and the time until the broker next looks for transactions that are past it.
            Thread.sleep(5000);
            var second = producer.send(new ProducerRecord<>(topics.masks(), new byte[] {2}));
            producer.flush();
            producer.commitTransaction();
            assertThat(aborted).isNotDone();
            assertThat(second.get().offset()).isEqualTo(first.get().offset() + 1);
        }
        while (Cluster.read(Cluster.bootstrap(), topics.masks()).isEmpty()) {
            Thread.sleep(50);
        }
        assertThat(Cluster.read(Cluster.bootstrap(), topics.masks()))
                .map(record -> (int) record.value()[0])
                .containsExactly(1, 2);
    }
}
