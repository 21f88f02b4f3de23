package dev.saccade.ros;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One connection to a rosbridge server. When it fails, its user opens another. */
public final class Rosbridge implements AutoCloseable {
    private static final HttpClient CLIENT = HttpClient.newHttpClient();
    private static final JsonMapper JSON = new JsonMapper();
    private static final CBORMapper CBOR = new CBORMapper();
    /** An uncompressed 8K frame is 100 MB. */
    private static final int MOST_MESSAGE = 128 << 20;

    private final Duration timeout;
    private final WebSocket socket;
    private final Set<String> subscribed = ConcurrentHashMap.newKeySet();
    private final Set<String> advertised = new HashSet<>();
    /** Each topic's newest message, in the order that the topics came due. Guarded by this. */
    private final Map<String, byte[]> newest = new LinkedHashMap<>();

    private @Nullable String failure;

    /** A message in CDR, and its topic. */
    public record Received(String topic, byte[] cdr) {}

    /** Reads a server's address, or throws {@link IllegalArgumentException} without quoting it. */
    public static URI address(String text) {
        try {
            URI address = new URI(text);
            if (address.getHost() != null
                    && address.getFragment() == null
                    && Set.of("ws", "wss").contains(Objects.toString(address.getScheme(), ""))) {
                return address;
            }
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("rosbridge's address is not a URL: " + e.getReason());
        }
        throw new IllegalArgumentException("rosbridge's address must be of the form ws://HOST:PORT");
    }

    /** Connects. The timeout bounds this, every send, and every wait for a message. */
    public Rosbridge(URI address, Duration timeout) throws IOException {
        this.timeout = timeout;
        socket = await(CLIENT.newWebSocketBuilder().connectTimeout(timeout).buildAsync(address, new Listener()));
    }

    /** Asks for a topic's messages as they are on the wire, with a queue of one, so that none is ever old. */
    public void subscribe(String topic) throws IOException {
        subscribed.add(topic);
        send(Map.of("op", "subscribe", "topic", topic, "compression", "cbor-raw", "queue_length", 1));
    }

    /** Waits for a subscribed topic's next message. */
    public synchronized Received receive() throws IOException {
        long end = System.nanoTime() + timeout.toNanos();
        try {
            while (newest.isEmpty()) {
                requireOpen();
                if (System.nanoTime() >= end) {
                    throw new IOException("no image came in time; is the topic being published?");
                }
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw interrupted();
        }
        String topic = newest.keySet().iterator().next();
        return new Received(topic, Objects.requireNonNull(newest.remove(topic)));
    }

    /** Publishes a message, and advertises its topic first if this connection has not. */
    public void publish(String topic, RosMessage message, boolean latched) throws IOException {
        if (advertised.add(topic)) {
            send(Map.of("op", "advertise", "topic", topic, "type", message.type(), "latch", latched, "queue_size", 1));
        }
        send(Map.of("op", "publish", "topic", topic, "msg", message.toFields()));
    }

    private void send(Map<String, Object> operation) throws IOException {
        requireOpen();
        await(socket.sendText(JSON.writeValueAsString(operation), true));
    }

    private synchronized void requireOpen() throws IOException {
        if (failure != null) {
            throw new IOException(failure);
        }
    }

    private synchronized void fail(String reason) {
        failure = reason;
        notifyAll();
    }

    private synchronized void deliver(String topic, byte[] cdr) {
        newest.put(topic, cdr);
        notifyAll();
    }

    private <T> T await(CompletableFuture<T> done) throws IOException {
        try {
            return done.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            // The client's own message may quote the address, which may hold a password.
            throw new IOException(
                    "rosbridge does not answer ("
                            + Objects.requireNonNullElse(e.getCause(), e)
                                    .getClass()
                                    .getSimpleName() + ")",
                    e);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("stopped");
    }

    @Override
    public void close() {
        socket.abort();
    }

    private final class Listener implements WebSocket.Listener {
        private final ByteArrayOutputStream parts = new ByteArrayOutputStream();

        @Override
        public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
            try {
                if ((long) parts.size() + data.remaining() > MOST_MESSAGE) {
                    throw new IOException("a message is over 128 MB");
                }
                Channels.newChannel(parts).write(data);
                if (last) {
                    JsonNode message = CBOR.readTree(parts.toByteArray());
                    parts.reset();
                    byte[] cdr = message.path("msg").path("bytes").binaryValue();
                    if (cdr != null && subscribed.contains(message.path("topic").asText())) {
                        deliver(message.path("topic").asText(), cdr);
                    }
                }
                from.request(1);
            } catch (IOException e) {
                fail("rosbridge sent what cannot be read: " + e.getMessage());
            }
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
            fail("rosbridge closed the connection");
            return null;
        }

        @Override
        public void onError(WebSocket from, Throwable error) {
            fail("the connection to rosbridge broke");
        }
    }
}
