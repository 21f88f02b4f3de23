package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.saccade.net.Address;
import dev.saccade.net.Causes;
import dev.saccade.net.Trust;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.Base64;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One connection to a rosbridge server. When it fails, its user opens another. */
public final class Rosbridge implements AutoCloseable {
    /** A client owns a thread and cannot be closed in Java 17, so connections share them. */
    private static final Map<Trust, HttpClient> CLIENTS = new ConcurrentHashMap<>();

    private static final Pattern NOT_IN_URI = Pattern.compile("[\"<>\\[\\]\\\\^`{|}]|%(?![0-9A-Fa-f]{2})");
    private static final JsonMapper JSON = new JsonMapper();
    private static final CBORMapper CBOR = new CBORMapper();
    /** An uncompressed 8K frame is 100 MB. */
    private static final int MAX_MESSAGE_BYTES = 128 << 20;

    private final Address address;
    private final Duration timeout;
    private final WebSocket socket;
    private final Set<String> subscribed = ConcurrentHashMap.newKeySet();
    private final Set<String> advertised = new HashSet<>();
    /** Each topic's newest message, with the topic that has waited longest first. Guarded by this. */
    private final Map<String, byte[]> newest = new LinkedHashMap<>();

    private @Nullable String failure;

    /** A message in CDR, and its topic. */
    public record Received(String topic, byte[] cdr) {}

    /** Reads a server's address, or throws {@link IllegalArgumentException} without quoting it. */
    public static Address address(String text) {
        if (!text.strip().matches("(?is)wss?://.*")) {
            throw new IllegalArgumentException("rosbridge's address must be of the form ws://HOST:PORT");
        }
        return Address.parse(text);
    }

    /** Connects. The timeout bounds this, every send, and every wait for a message. */
    public Rosbridge(Address address, Trust trust, Duration timeout) throws IOException {
        this.address = address;
        this.timeout = timeout;
        socket = connect(CLIENTS.computeIfAbsent(
                trust, key -> HttpClient.newBuilder().sslContext(key.context()).build()));
    }

    /** Tries each interpretation of the address, and reports the first one's failure. */
    private WebSocket connect(HttpClient client) throws IOException {
        IOException first = null;
        for (Address.Interpretation interpretation : address.interpretations()) {
            try {
                return await(handshake(client, interpretation));
            } catch (InterruptedIOException e) {
                throw e;
            } catch (IOException e) {
                first = Objects.requireNonNullElse(first, e);
            }
        }
        throw Objects.requireNonNull(first);
    }

    /** Rosbridge has no login of its own. One in the address is for a proxy in front of it, by Basic authentication. */
    private CompletableFuture<WebSocket> handshake(HttpClient client, Address.Interpretation interpretation)
            throws IOException {
        WebSocket.Builder builder = client.newWebSocketBuilder().connectTimeout(timeout);
        if (!interpretation.login().isEmpty()) {
            byte[] login = (interpretation.user() + ":" + interpretation.password()).getBytes(UTF_8);
            builder.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        }
        String target = NOT_IN_URI
                .matcher(interpretation.target())
                .replaceAll(found -> URLEncoder.encode(found.group(), UTF_8));
        try {
            return builder.buildAsync(new URI(address + target).parseServerAuthority(), new Listener());
        } catch (URISyntaxException e) {
            throw new IOException(
                    "rosbridge at " + address + ": Java does not take this host name; use its IP address");
        }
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
                    throw new IOException("timeout: no image came in time; is the topic being published?");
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
            // Not kept as the cause, since the client's own message may quote the address and its secrets.
            throw new IOException("rosbridge at " + address + ": " + Causes.of(e));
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
                if ((long) parts.size() + data.remaining() > MAX_MESSAGE_BYTES) {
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
