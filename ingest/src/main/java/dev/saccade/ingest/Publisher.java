package dev.saccade.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.VideoRecords;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one source's frames to the topic, on the calling thread. */
final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    /** A live frame is dropped, not queued, while this many wait for the broker. */
    private static final int MAX_IN_FLIGHT = 16;
    /** A recording waits for the broker's answers at that many frames, or at this many bytes. */
    private static final int MAX_BYTES_IN_FLIGHT = 1 << 20;
    /**
     * A broker that is at work answers well within this time, even on a new connection. A live source blocks for this
     * long at most once per outage.
     */
    private static final Duration LIVE_PATIENCE = Duration.ofSeconds(2);
    /** As long as Kafka's producer tries to deliver a record that it has queued. */
    private static final Duration RECORDING_PATIENCE = Duration.ofMinutes(2);

    /** A packet's key, headers and batch take about this much, which counts in a still picture's stream. */
    private static final int RECORD_OVERHEAD_BYTES = 250;

    private static final Duration RETRY_PAUSE = Duration.ofMillis(10);

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final int partitions;
    private final UnreadFrames unread;
    private final long maxFrames;
    private final Losses losses;
    private final TimeSource time;
    private final Listener published;
    private final Map<String, Long> counts = new HashMap<>();
    /** A recording's latest frame of each camera, held until it is known whether it is the last. */
    private final Map<String, SourceFrame> held = new LinkedHashMap<>();

    /** A live source's frames that the broker has not been seen to take. */
    private final Deque<InFlight> inFlight = new ArrayDeque<>();
    /** The same for a recording. */
    private final Deque<InFlight> recorded = new ArrayDeque<>();

    private final PausePoints pausePoints = new PausePoints();
    private String run;
    private boolean dropping;
    /** After a live packet is dropped, those before the next key frame could not be decoded, and are dropped too. */
    private boolean awaitsKeyFrame;

    /** Told of each record that the broker has taken, whether it is to get a mask, and about how large it is. */
    interface Listener {
        void accept(RecordMetadata sent, boolean selected, int bytes);
    }

    /** A frame that has been sent, and the broker's answer to come. */
    private record InFlight(
            String camera, @Nullable Long number, int bytes, boolean selected, Future<RecordMetadata> answer) {}

    /** {@code run} is the {@code run} header of its frames, or the id of the replay that they are copies for. */
    Publisher(
            Producer<byte[], byte[]> producer,
            String topic,
            int partitions,
            String run,
            UnreadFrames unread,
            long maxFrames,
            Losses losses,
            TimeSource time,
            Listener published) {
        this.losses = losses;
        this.time = time;
        this.producer = producer;
        this.topic = topic;
        this.partitions = partitions;
        this.run = run;
        this.unread = unread;
        this.maxFrames = maxFrames;
        this.published = published;
    }

    /** Returns at the source's end, after {@code maxFrames}, or when the thread is interrupted. */
    void publish(Source source) {
        boolean wasLive = false;
        try {
            for (long taken = 0; taken < maxFrames && !Thread.currentThread().isInterrupted(); ) {
                SourceFrame frame = source.next();
                if (frame == null) {
                    break;
                }
                if (wasLive && !source.isLive()) {
                    // It has proved to be a recording, and starts again so that every frame gets a mask.
                    run += ".recording";
                    taken = 0;
                }
                wasLive = source.isLive();
                taken += frame.isSelected() ? 1 : 0;
                if (wasLive) {
                    sendLive(frame, source.isPaced(), taken == maxFrames || source.isAtEnd());
                } else {
                    SourceFrame before = held.put(frame.camera(), frame);
                    if (before != null) {
                        sendRecorded(before, !before.run().equals(frame.run()));
                    }
                }
            }
        } catch (SourceException e) {
            finish();
            throw e;
        }
        finish();
    }

    /** Publishes a recording once it has a permit, and keeps that until its frames have been read. */
    void publishInTurn(Source recording, Semaphore turns) throws InterruptedException {
        turns.acquire();
        try {
            publish(recording);
            unread.awaitAllRead();
        } catch (SourceException e) {
            unread.awaitAllRead();
            throw e;
        } finally {
            turns.release();
        }
    }

    private void finish() {
        if (!Thread.currentThread().isInterrupted()) {
            held.values().forEach(frame -> sendRecorded(frame, true));
            awaitRecorded();
            inFlight.forEach(this::awaitLive);
        }
    }

    private void sendRecorded(SourceFrame frame, boolean last) {
        // Frames that are sent without waiting for each answer share requests, which costs far less CPU.
        long bytes = recorded.stream().mapToLong(InFlight::bytes).sum();
        if (recorded.size() >= MAX_IN_FLIGHT
                || bytes > MAX_BYTES_IN_FLIGHT
                || !unread.hasRoomBeside(recorded.size(), bytes)) {
            awaitRecorded();
        }
        if (pausePoints.advanceTo(frame)) {
            unread.awaitRoom(pausePoints.framesHeldByDecoders());
        }
        InFlight sent = send(record(frame, false, false, last), frame.isSelected(), RECORDING_PATIENCE);
        recorded.add(sent);
        if (frame.packet() == null || sent.answer().isDone()) {
            // An image fills a request by itself, and a refusal must be seen before the next frame is sent.
            awaitRecorded();
        }
    }

    private void awaitRecorded() {
        for (InFlight frame = recorded.poll(); frame != null; frame = recorded.poll()) {
            int bytes = frame.bytes();
            await(frame).ifPresent(sent -> unread.add(sent.partition(), sent.offset(), bytes));
        }
    }

    private void sendLive(SourceFrame frame, boolean paced, boolean last) {
        while (!inFlight.isEmpty() && (last || inFlight.element().answer().isDone())) {
            awaitLive(inFlight.remove());
        }
        ProducerRecord<byte[], byte[]> record = record(frame, true, paced, last);
        VideoPacket packet = frame.packet();
        if (awaitsKeyFrame && packet != null && !packet.keyFrame()) {
            countDropped(frame.camera(), frame.isSelected());
            return;
        }
        awaitsKeyFrame = false;
        // A burst from the source can fill the queue while the broker is healthy, so wait briefly before dropping.
        if (inFlight.size() >= MAX_IN_FLIGHT && !dropping && isAnsweredWithin(inFlight.element(), LIVE_PATIENCE)) {
            awaitLive(inFlight.remove());
        }
        InFlight sent = inFlight.size() < MAX_IN_FLIGHT
                ? send(record, frame.isSelected(), dropping ? Duration.ZERO : LIVE_PATIENCE)
                : null;
        dropping = sent == null || wasNotQueued(sent.answer());
        if (sent == null || dropping) {
            countDropped(frame.camera(), frame.isSelected());
        } else {
            inFlight.add(sent);
        }
    }

    private static boolean isAnsweredWithin(InFlight frame, Duration time) {
        try {
            frame.answer().get(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("a live frame is not published yet, or was refused", e);
        }
        return frame.answer().isDone();
    }

    private void countDropped(String camera, boolean selected) {
        awaitsKeyFrame = true;
        if (selected) {
            losses.add(
                    Losses.Cause.DROPPED,
                    "camera " + camera + ": the broker is not keeping up, so frames are being dropped");
        }
    }

    /**
     * The producer refuses a record at once while it lacks the topic's metadata or room, so this tries for some time.
     */
    private InFlight send(ProducerRecord<byte[], byte[]> record, boolean selected, Duration patience) {
        long started = time.nanos();
        Future<RecordMetadata> answer = producer.send(record);
        while (wasNotQueued(answer) && time.nanos() - started < patience.toNanos()) {
            time.sleep(RETRY_PAUSE);
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptException("stopped while waiting for the broker");
            }
            answer = producer.send(record);
        }
        return new InFlight(
                new String(record.key(), UTF_8),
                HeaderCodec.read(record.headers()).frame(),
                record.value().length,
                selected,
                answer);
    }

    /** Whether a send has timed out already, which means that the record never left and may be sent again. */
    private static boolean wasNotQueued(Future<RecordMetadata> answer) {
        try {
            if (answer.isDone()) {
                ClusterException.await(answer, "publish a frame");
            }
            return false;
        } catch (ClusterException e) {
            return e.isCausedBy(org.apache.kafka.common.errors.TimeoutException.class);
        }
    }

    /** A live camera outlasts a broker that is away; any other failure would only repeat. */
    private void awaitLive(InFlight frame) {
        try {
            await(frame);
        } catch (ClusterException e) {
            if (!e.isCausedBy(RetriableException.class)) {
                throw e;
            }
            countDropped(frame.camera(), frame.selected());
        }
    }

    /** Waits for the broker to take a frame. One that is too large for the topic is counted, and the source goes on. */
    private Optional<RecordMetadata> await(InFlight frame) {
        try {
            RecordMetadata sent = ClusterException.await(frame.answer(), "publish a frame to " + topic);
            published.accept(sent, frame.selected(), frame.bytes() + RECORD_OVERHEAD_BYTES);
            return Optional.of(sent);
        } catch (ClusterException e) {
            if (!e.isCausedBy(RecordTooLargeException.class) && !e.isCausedBy(RecordBatchTooLargeException.class)) {
                throw e;
            }
            losses.add(
                    Losses.Cause.TOO_LARGE,
                    "camera " + frame.camera() + ", frame " + frame.number() + " is too large for " + topic + " at "
                            + frame.bytes() + " bytes, and is left out; raise max.message.bytes on that topic, and"
                            + " max.request.size if your Kafka settings give one");
            return Optional.empty();
        }
    }

    private ProducerRecord<byte[], byte[]> record(SourceFrame frame, boolean live, boolean paced, boolean last) {
        long count = counts.merge(frame.camera(), 1L, Long::sum) - 1;
        FrameHeaders.Origin origin = frame.origin();
        VideoPacket packet = frame.packet();
        FrameHeaders headers = new FrameHeaders(
                // Only a decoder can tell the display order of packets that have no numbers.
                frame.number() == null && packet == null ? Long.valueOf(count) : frame.number(),
                origin == null ? run : frame.run(),
                frame.captureNs(),
                live,
                frame.frameId(),
                last,
                paced,
                origin == null ? null : origin.inReplay(run),
                frame.others());
        Headers all = HeaderCodec.write(headers);
        if (packet != null) {
            VideoRecords.write(packet, all);
        }
        // A copy keeps its partition if it can, so that its outputs are where the original's were.
        Integer partition = origin == null ? null : Integer.valueOf(origin.partition() % partitions);
        return new ProducerRecord<>(topic, partition, frame.camera().getBytes(UTF_8), frame.image(), all);
    }
}
