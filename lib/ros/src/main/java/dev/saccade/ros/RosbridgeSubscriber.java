package dev.saccade.ros;

import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Receives the newest messages of one topic through rosbridge. When it fails, its user opens another.
 *
 * <p>The server queues what a link cannot carry without bound, whatever {@code queue_length} says, and discards that
 * queue only with its connection. So when {@link ThrottleControl} asks for another rate, this replaces the connection.
 */
public final class RosbridgeSubscriber implements AutoCloseable {
    /** Two seconds of video at 30 frames a second. */
    private static final int MAX_UNREAD_MESSAGES = 60;

    private final Address address;
    private final Trust trust;
    private final String topic;
    private final Duration timeout;
    private final LongSupplier clockNs;

    // These are guarded by this.
    private final Deque<Rosbridge.Received> unread = new ArrayDeque<>();
    private @Nullable Subscription current;
    private @Nullable String failure;
    private boolean hasReceived;
    private boolean closed;

    private volatile boolean keepsEveryMessage;

    /** Connects and subscribes. The timeout bounds this, and any silence while a message is due. */
    public RosbridgeSubscriber(Address address, Trust trust, String topic, Duration timeout) throws IOException {
        this(address, trust, topic, timeout, System::nanoTime);
    }

    RosbridgeSubscriber(Address address, Trust trust, String topic, Duration timeout, LongSupplier clockNs)
            throws IOException {
        this.address = address;
        this.trust = trust;
        this.topic = topic;
        this.timeout = timeout;
        this.clockNs = clockNs;
        subscribe(0);
    }

    /**
     * From now on skips no message, which video needs because its frames refer to each other. If the link or the caller
     * falls behind, {@link #receive} fails instead, so that the next subscriber starts from the present.
     */
    public void keepEveryMessage() {
        keepsEveryMessage = true;
    }

    /** Waits for a message that is newer than the last one returned. */
    public synchronized Rosbridge.Received receive() throws IOException {
        long calledNs = clockNs.getAsLong();
        try {
            while (unread.isEmpty()) {
                if (failure != null || current == null) {
                    throw new IOException(failure);
                }
                // Each part of a message starts the wait again, so a large one may take longer than the timeout.
                long nowNs = clockNs.getAsLong();
                long silentNs = Math.min(nowNs - calledNs, nowNs - current.connection.lastDataNs());
                long remainingNs = timeout.toNanos() + current.intervalNs - silentNs;
                if (remainingNs <= 0) {
                    throw new IOException(describeSilence());
                }
                TimeUnit.NANOSECONDS.timedWait(this, remainingNs);
            }
        } catch (InterruptedException e) {
            throw Rosbridge.interrupted();
        }
        return unread.remove();
    }

    /** The server writes its errors only to its own log, so these causes all look the same to a client. */
    private String describeSilence() {
        return hasReceived
                ? "timeout: no image came in time; is the topic still being published?"
                : "timeout: no image came in time. If " + topic + " is being published, rosbridge is dropping it, and"
                        + " its log says why. It drops images larger than its max_message_size (raise that, or use"
                        + " the compressed topic), and those of a topic that another client reads as JSON";
    }

    /** The old connection is closed last, so that the server keeps its own subscription to the topic. */
    private void subscribe(long intervalNs) throws IOException {
        Subscription next = new Subscription(intervalNs);
        Subscription unwanted = next;
        try {
            // This ping is answered before any message, so it measures the round trip of the idle connection.
            next.connection.ping();
            next.connection.subscribe(topic, null, TimeUnit.NANOSECONDS.toMillis(intervalNs));
            synchronized (this) {
                if (!closed) {
                    unwanted = current;
                    current = next;
                }
            }
        } finally {
            if (unwanted != null) {
                unwanted.connection.close();
            }
        }
    }

    /** Uses a thread of its own, since the server's queue grows whether or not anyone calls {@link #receive}. */
    private void resubscribe(long intervalNs) {
        Thread thread = new Thread(
                () -> {
                    try {
                        subscribe(intervalNs);
                    } catch (IOException e) {
                        fail(String.valueOf(e.getMessage()));
                    }
                },
                "saccade-rosbridge-resubscribe");
        thread.setDaemon(true);
        thread.start();
    }

    private synchronized void deliver(Rosbridge.Received message) {
        if (closed) {
            return;
        }
        if (!keepsEveryMessage) {
            unread.clear();
        } else if (unread.size() == MAX_UNREAD_MESSAGES) {
            unread.clear();
            fail("the video is not being read as fast as it comes");
            return;
        }
        unread.add(message);
        hasReceived = true;
        notifyAll();
    }

    private synchronized void fail(String reason) {
        if (failure == null) {
            failure = reason;
        }
        close();
        notifyAll();
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (current != null) {
            current.connection.close();
        }
    }

    /** One connection, subscribed at one rate. */
    private final class Subscription implements Rosbridge.Listener {
        private final long intervalNs;
        private final ThrottleControl control;
        private final Rosbridge connection;
        private volatile boolean replaced;

        Subscription(long intervalNs) throws IOException {
            this.intervalNs = intervalNs;
            control = new ThrottleControl(intervalNs, clockNs.getAsLong());
            connection = new Rosbridge(address, trust, timeout, clockNs, this);
        }

        @Override
        public void onMessage(Rosbridge.Received message, long startNs, long endNs) {
            if (replaced || !message.topic().equals(topic)) {
                return;
            }
            OptionalLong newIntervalNs = control.onMessage(startNs, endNs, connection.queueDelayNs());
            connection.ping();
            deliver(message);
            if (newIntervalNs.isPresent()) {
                replaced = true;
                if (keepsEveryMessage) {
                    fail("the link from rosbridge is too slow for the video; lower its bit rate");
                } else {
                    resubscribe(newIntervalNs.getAsLong());
                }
            }
        }

        @Override
        public void onPong() {
            control.onPong();
        }

        @Override
        public void onFailure(String reason) {
            if (!replaced) {
                fail(reason);
            }
        }
    }
}
