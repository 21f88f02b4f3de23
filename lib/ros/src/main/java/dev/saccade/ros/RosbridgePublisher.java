package dev.saccade.ros;

import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes through one connection to rosbridge, from one thread. When it fails, its user opens another.
 *
 * <p>The server reads whatever it is sent into a queue without bound, and converts it much more slowly. Its protocol
 * has no acknowledgement, so this makes one: it publishes a number on a topic of its own, to which it also subscribes.
 * The server works in order, so when the number comes back, all that was sent before it has been published.
 */
public final class RosbridgePublisher implements AutoCloseable {
    /** The start of the name of each connection's own topic. ROS's tools hide a name with such an underscore. */
    public static final String ACK_TOPIC_PREFIX = "/saccade/_ack/";

    /** The default of the server's {@code max_message_size}. It closes a connection that sends more at once. */
    public static final int DEFAULT_MAX_MESSAGE_BYTES = 10_000_000;

    private static final String ACK_TYPE = "std_msgs/msg/Int32";
    /** The server needs seconds for a 4K result, and a slow link as long to empty the sockets' buffers. */
    private static final Duration MAX_STALL = Duration.ofSeconds(30);

    private final String ackTopic =
            ACK_TOPIC_PREFIX + "c" + UUID.randomUUID().toString().replace("-", "");
    private final int maxMessageBytes;
    private final LongSupplier clockNs;
    private final Rosbridge connection;
    private final Set<String> advertised = new HashSet<>();
    private int nextNumber;

    // These are guarded by this.
    private final Deque<AckRequest> unanswered = new ArrayDeque<>();
    private boolean acknowledging;
    private boolean tooLarge;
    private @Nullable String failure;

    private record AckRequest(int number, long sentNs) {}

    /** The server closed the connection because its limit is below this publisher's {@code maxMessageBytes}. */
    public static final class MessageTooLargeException extends IOException {
        MessageTooLargeException(int maxMessageBytes) {
            super("rosbridge refused a message as too large: its max_message_size is below " + maxMessageBytes);
        }
    }

    /**
     * Connects, and waits for the first acknowledgement. The timeout bounds each of the two.
     *
     * @param maxMessageBytes a larger message is sent in fragments, which the server joins
     */
    public RosbridgePublisher(Address address, Trust trust, int maxMessageBytes, Duration timeout) throws IOException {
        this(address, trust, maxMessageBytes, timeout, System::nanoTime);
    }

    RosbridgePublisher(Address address, Trust trust, int maxMessageBytes, Duration timeout, LongSupplier clockNs)
            throws IOException {
        this.maxMessageBytes = maxMessageBytes;
        this.clockNs = clockNs;
        connection = new Rosbridge(address, trust, timeout, clockNs, new AckListener());
        try {
            connection.ping();
            advertise(ackTopic, ACK_TYPE, false);
            connection.subscribe(ackTopic, ACK_TYPE, 0);
            sendAckRequest();
            await(this::isAcknowledging, timeout);
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    /** False while the server has echoed nothing, as when its {@code topics_glob} forbids it. Nothing waits then. */
    public synchronized boolean isAcknowledging() {
        return acknowledging;
    }

    /** Publishes a message of any size, and advertises its topic first if this connection has not. */
    public void publish(String topic, RosMessage.Writable message, boolean latched) throws IOException {
        if (advertised.add(topic)) {
            advertise(topic, message.type(), latched);
        }
        send(Map.of("op", "publish", "topic", topic, "latch", latched, "msg", message.toFields()));
    }

    /** Asks the server to acknowledge the messages so far. Call it after each group that belongs together. */
    public void requestAck() throws IOException {
        if (isAcknowledging()) {
            sendAckRequest();
        }
    }

    /**
     * Waits until more can be sent without being queued: until no acknowledgement is overdue. None can come sooner than
     * a round trip, so a distant server is sent more in that time.
     */
    public void awaitCapacity() throws IOException {
        awaitAcks(connection.roundTripNs());
        // The link is idle now if it ever is, which is when a ping measures the round trip best.
        connection.ping();
    }

    /** Waits for every acknowledgement. The server discards what it has not published when the connection closes. */
    public void flush() throws IOException {
        awaitAcks(0);
    }

    private void awaitAcks(long minAgeNs) throws IOException {
        BooleanSupplier done = () -> !acknowledging
                || unanswered.isEmpty()
                || clockNs.getAsLong() - unanswered.getFirst().sentNs() < minAgeNs;
        if (!await(done, MAX_STALL)) {
            throw new IOException("timeout: rosbridge has not published a result in " + MAX_STALL.toSeconds() + " s");
        }
    }

    private void advertise(String topic, String type, boolean latched) throws IOException {
        send(Map.of("op", "advertise", "topic", topic, "type", type, "latch", latched, "queue_size", 1));
    }

    private void sendAckRequest() throws IOException {
        int number = nextNumber++;
        synchronized (this) {
            unanswered.add(new AckRequest(number, clockNs.getAsLong()));
        }
        send(Map.of("op", "publish", "topic", ackTopic, "msg", Map.of("data", number)));
    }

    private void send(Map<String, Object> operation) throws IOException {
        requireOpen();
        try {
            connection.send(operation, maxMessageBytes, MAX_STALL);
        } catch (IOException e) {
            // The server's reason for closing says more than the failed write does.
            requireOpen();
            throw e;
        }
    }

    /** Returns false if the time runs out first. */
    private synchronized boolean await(BooleanSupplier condition, Duration limit) throws IOException {
        long endNs = System.nanoTime() + limit.toNanos();
        try {
            while (!condition.getAsBoolean()) {
                requireOpen();
                long remainingNs = endNs - System.nanoTime();
                if (remainingNs <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(this, remainingNs);
            }
        } catch (InterruptedException e) {
            throw Rosbridge.interrupted();
        }
        return true;
    }

    private synchronized void requireOpen() throws IOException {
        if (tooLarge) {
            throw new MessageTooLargeException(maxMessageBytes);
        } else if (failure != null) {
            throw new IOException(failure);
        }
    }

    /** The server may skip a number, so each also answers the requests before it. Numbers may wrap around. */
    private synchronized void acknowledge(int number) {
        unanswered.removeIf(request -> request.number() - number <= 0);
        acknowledging = true;
        notifyAll();
    }

    private synchronized void fail(String reason) {
        failure = reason;
        notifyAll();
    }

    @Override
    public void close() {
        connection.close();
    }

    private final class AckListener implements Rosbridge.Listener {
        @Override
        public void onMessage(Rosbridge.Received message, long startNs, long endNs) throws IOException {
            if (message.topic().equals(ackTopic)) {
                acknowledge(new CdrReader(message.cdr()).int32());
            }
        }

        @Override
        public void onTooLarge() {
            synchronized (RosbridgePublisher.this) {
                tooLarge = true;
            }
        }

        @Override
        public void onFailure(String reason) {
            fail(reason);
        }
    }
}
