package dev.saccade.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.saccade.ingest.source.FakeTimeSource;
import dev.saccade.ingest.source.PacedSource;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Losses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishingTest {
    private final FakeTimeSource time = new FakeTimeSource();
    private final Losses losses = new Losses();
    private final MockProducer<byte[], byte[]> producer =
            new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer());

    /** Frames 40 ms apart, and then the end or a failure. */
    private static Source frames(int count, boolean failing) {
        AtomicInteger next = new AtomicInteger();
        return () -> {
            if (next.get() == count && failing) {
                throw new SourceException("cut short");
            }
            return next.get() == count
                    ? null
                    : SourceFrame.at("door", new byte[100], 40_000_000L * next.getAndIncrement());
        };
    }

    private static Source live(Source frames) {
        return new Source() {
            @Override
            public SourceFrame next() {
                return frames.next();
            }

            @Override
            public boolean isLive() {
                return true;
            }
        };
    }

    /** Video packets with these frame numbers, and a key frame at every fiftieth. */
    private static Source packets(LongStream numbers, int reorderDepth) {
        Iterator<SourceFrame> frames = numbers.mapToObj(
                        number -> new SourceFrame("door", new byte[0], 40_000_000 * number, number, null, "")
                                .withPacket(new VideoPacket(
                                        VideoCodec.H264,
                                        new byte[100],
                                        number % 50 == 0,
                                        null,
                                        false,
                                        StreamFormat.NONE.withReorderDepth(reorderDepth))))
                .iterator();
        return () -> frames.hasNext() ? frames.next() : null;
    }

    private Publisher publisher(UnreadFrames window, long maxFrames) {
        return new Publisher(
                producer, "frames", 1, "run", window, maxFrames, losses, time, (sent, selected, bytes) -> {});
    }

    private UnreadFrames unbounded() {
        return new UnreadFrames(partition -> null, 1000, Long.MAX_VALUE, losses, time);
    }

    private List<String> sent() {
        return producer.history().stream()
                .map(record -> HeaderCodec.read(record.headers()))
                .map(headers -> headers.frame() + (headers.end() ? " end" : ""))
                .toList();
    }

    @Test
    void aSourceThatProvesToBeARecordingStartsANewRun() {
        Iterator<Long> numbers = List.of(0L, 1L, 0L, 1L).iterator();
        AtomicInteger given = new AtomicInteger();
        publisher(unbounded(), 3).publish(new Source() {
            @Override
            public SourceFrame next() {
                given.incrementAndGet();
                return numbers.hasNext()
                        ? new SourceFrame("door", new byte[100], null, numbers.next(), null, "")
                        : null;
            }

            @Override
            public boolean isLive() {
                return given.get() <= 2;
            }
        });
        assertThat(sent()).containsExactly("0", "1", "0", "1 end");
        assertThat(producer.history())
                .map(record -> HeaderCodec.read(record.headers()))
                .map(headers -> headers.run() + " " + headers.live())
                .containsExactly("run true", "run true", "run.recording false", "run.recording false");
    }

    @Test
    void theLastFrameIsMarkedWhenALimitEndsTheSource() {
        publisher(unbounded(), 2).publish(frames(5, false));
        assertThat(sent()).containsExactly("0", "1 end");
    }

    @Test
    void aFailingSourceLosesNoneOfItsGoodFrames() {
        assertThatThrownBy(() -> publisher(unbounded(), 99).publish(frames(3, true)))
                .hasMessage("cut short");
        assertThat(sent()).containsExactly("0", "1", "2 end");
    }

    @ParameterizedTest
    @CsvSource({"4, 100000", "1000, 400"})
    void aRecordingStaysWithinItsWindowOfTheSlowestReader(int maxFrames, long maxBytes) {
        List<Long> ahead = new ArrayList<>();
        publisher(
                        new UnreadFrames(
                                partition -> {
                                    long read = time.sleepsMs.size();
                                    ahead.add(producer.history().size() - read);
                                    return new ConsumerProgress.Position("sink", read, 0, true);
                                },
                                maxFrames,
                                maxBytes,
                                losses,
                                time),
                        99)
                .publish(frames(20, false));
        assertThat(sent()).hasSize(20);
        assertThat(Collections.max(ahead)).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void aRecordingKeepsItsTurnUntilAllItsFramesAreReadEvenIfItFails(boolean failing) {
        Semaphore turns = new Semaphore(1);
        List<Long> read = new ArrayList<>();
        UnreadFrames unread = new UnreadFrames(
                partition -> {
                    assertThat(turns.availablePermits()).isZero();
                    read.add(read.size() + 1L);
                    return new ConsumerProgress.Position("sink", read.size(), 0, true);
                },
                1000,
                Long.MAX_VALUE,
                losses,
                time);
        Throwable failure = catchThrowable(() -> publisher(unread, 99).publishInTurn(frames(3, failing), turns));
        assertThat(failure == null ? "" : failure.getMessage()).isEqualTo(failing ? "cut short" : "");
        assertThat(read).containsExactly(1L, 2L, 3L);
        assertThat(turns.availablePermits()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"1, 8, 4, 1", "1, 8, 30, 1", "1, 1024, 30, 25", "8, 1024, 30, 200", "8, 8796093022207, 1, 2147483647"})
    void asManyFilesArePublishedAtOnceAsTheTopicHoldsALargestFrameOf(
            int partitions, long retentionMb, long recordMb, int files) {
        assertThat(Ingest.maxFiles(partitions, retentionMb << 20, recordMb << 20))
                .isEqualTo(files);
    }

    @Test
    void framesThatExpireUnreadAreCountedAndTheRestWaitForTheReadersToComeBack() {
        List<Integer> sentWhileAway = new ArrayList<>();
        UnreadFrames unread = new UnreadFrames(
                partition -> {
                    int pauses = time.sleepsMs.size();
                    if (pauses >= 10) {
                        return new ConsumerProgress.Position(
                                "sink", producer.history().size() > 4 ? 99 : 0, 4, true);
                    }
                    sentWhileAway.add(producer.history().size());
                    return new ConsumerProgress.Position("sink", 0, pauses < 5 ? 0 : 4, false);
                },
                4,
                Long.MAX_VALUE,
                losses,
                time);
        publisher(unread, 99).publish(frames(12, false));
        assertThat(sentWhileAway).containsOnly(4);
        assertThat(sent()).hasSize(12);
        assertThat(losses.count(Losses.Cause.EXPIRED)).isEqualTo(4);
    }

    @Test
    void liveFramesThatTheBrokerDoesNotTakeAreCounted() {
        MockProducer<byte[], byte[]> away =
                new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer());
        Source recording = frames(20, false);
        Source camera = live(() -> {
            SourceFrame shot = recording.next();
            while (shot == null && away.errorNext(new TimeoutException("away"))) {
                assertThat(away.history()).hasSize(16);
            }
            return shot;
        });
        new Publisher(away, "frames", 1, "run", unbounded(), 99, losses, time, (sent, selected, bytes) -> {})
                .publish(camera);
        assertThat(losses.count(Losses.Cause.DROPPED)).isEqualTo(20);
        assertThat(losses.isFailure()).isFalse();
    }

    /** A producer that has lost its metadata, and gets it back at some time. */
    private MockProducer<byte[], byte[]> awayUntil(Duration back) {
        return new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer()) {
            @Override
            public synchronized Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
                return time.nanos() < back.toNanos()
                        ? CompletableFuture.failedFuture(new TimeoutException("no metadata"))
                        : super.send(record);
            }
        };
    }

    @Test
    void whileTheBrokerIsAwayACameraIsStillReadAndEveryFrameOfItIsCounted() {
        MockProducer<byte[], byte[]> away = awayUntil(Duration.ofSeconds(20));
        new Publisher(away, "frames", 1, "run", unbounded(), 999, losses, time, (sent, selected, bytes) -> {})
                .publish(new PacedSource(frames(600, false), time));
        assertThat(losses.count(Losses.Cause.DROPPED)).isEqualTo(500);
        assertThat(HeaderCodec.read(away.history().get(0).headers()).frame()).isEqualTo(500);
    }

    @Test
    void afterAnOutageALiveCamerasPacketsGoOnFromAKeyFrame() {
        MockProducer<byte[], byte[]> away = awayUntil(Duration.ofSeconds(3));
        new Publisher(away, "frames", 1, "run", unbounded(), 999, losses, time, (sent, selected, bytes) -> {})
                .publish(new PacedSource(packets(LongStream.range(0, 120), 0), time));
        assertThat(losses.count(Losses.Cause.DROPPED)).isEqualTo(100);
        assertThat(HeaderCodec.read(away.history().get(0).headers()).frame()).isEqualTo(100);
    }

    @Test
    void aRecordingWithBFramesWaitsOnlyWhereAllThatWasSentCanBeFinished() {
        List<Integer> sentAtPause = new ArrayList<>();
        UnreadFrames unread = new UnreadFrames(
                partition -> {
                    sentAtPause.add(producer.history().size());
                    return new ConsumerProgress.Position(
                            "sink", producer.history().size() - 16, 0, true);
                },
                1,
                Long.MAX_VALUE,
                losses,
                time);
        // 0, then 3 1 2, 6 4 5 and so on.
        publisher(unread, 99)
                .publish(packets(LongStream.range(0, 31).map(i -> i % 3 == 1 ? i + 2 : Math.max(0, i - 1)), 1));
        assertThat(sentAtPause).containsExactly(19, 22, 25, 28);
    }

    @Test
    void aRecordingWaitsForTheBrokerAndLosesNothing() {
        MockProducer<byte[], byte[]> away = awayUntil(Duration.ofSeconds(100));
        new Publisher(away, "frames", 1, "run", unbounded(), 999, losses, time, (sent, selected, bytes) -> {})
                .publish(frames(5, false));
        assertThat(away.history()).hasSize(5);
    }

    @Test
    void aPacedRecordingKeepsItsOwnTime() {
        publisher(unbounded(), 99).publish(new PacedSource(frames(4, false), time));
        assertThat(time.sleepsMs).containsExactly(0L, 40L, 40L, 40L);
        assertThat(producer.history())
                .allMatch(record -> HeaderCodec.read(record.headers()).live());
        assertThat(sent()).endsWith("2", "3 end");
    }
}
