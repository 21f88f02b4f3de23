package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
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
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a rosbridge server: its framing and its limits of size. {@link RosbridgeSubscriber} and
 * {@link RosbridgePublisher} add the flow control that the server lacks.
 */
public final class Rosbridge implements AutoCloseable {
    /** A client owns a thread and cannot be closed in Java 17, so connections share them. */
    private static final Map<Trust, HttpClient> CLIENTS = new ConcurrentHashMap<>();

    private static final Pattern NOT_IN_URI = Pattern.compile("[\"<>\\[\\]\\\\^`{|}]|%(?![0-9A-Fa-f]{2})");
    /** It writes only ASCII, so a character is a byte, and the text can be cut anywhere. */
    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private static final CBORMapper CBOR = new CBORMapper();
    /** An uncompressed 8K frame is 100 MB. */
    private static final int MAX_RECEIVED_BYTES = 128 << 20;
    /** A WebSocket message is written in frames of this size, so that a timeout means no progress, not a slow link. */
    private static final int FRAME_BYTES = 256 << 10;
    /** The WebSocket status with which a server closes a connection that sent too large a message. */
    private static final int MESSAGE_TOO_BIG = 1009;

    private final Address address;
    private final Duration timeout;
    private final LongSupplier clockNs;
    private final Listener listener;
    private final WebSocket socket;

    private volatile long lastDataNs;
    // These three are guarded by this.
    private boolean awaitingPong;
    private long pingNs;
    private long minRoundTripNs = Long.MAX_VALUE;

    /** Is told what arrives, on the connection's thread, which it must not block. */
    interface Listener {
        /** The times are those of the message's first and last bytes. */
        void onMessage(Received message, long startNs, long endNs) throws IOException;

        default void onPong() {}

        void onFailure(String reason);

        /** The server has closed the connection because it was sent too large a message. */
        default void onTooLarge() {}
    }

    /** A message in CDR, and its topic. */
    public record Received(String topic, byte[] cdr) {}

    /** Reads a server's address, or throws {@link IllegalArgumentException} without quoting it. */
    public static Address address(String text) {
        if (!text.strip().matches("(?is)wss?://.*")) {
            throw new IllegalArgumentException("rosbridge's address must be of the form ws://HOST:PORT");
        }
        return Address.parse(text);
    }

    /** Connects, within the timeout. */
    Rosbridge(Address address, Trust trust, Duration timeout, LongSupplier clockNs, Listener listener)
            throws IOException {
        this.address = address;
        this.timeout = timeout;
        this.clockNs = clockNs;
        this.listener = listener;
        lastDataNs = clockNs.getAsLong();
        socket = connect(CLIENTS.computeIfAbsent(
                trust, key -> HttpClient.newBuilder().sslContext(key.context()).build()));
    }

    /** Tries each interpretation of the address, and reports the first one's failure. */
    private WebSocket connect(HttpClient client) throws IOException {
        IOException first = null;
        for (Address.Interpretation interpretation : address.interpretations()) {
            try {
                return await(handshake(client, interpretation), timeout);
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
            return builder.buildAsync(new URI(address + target).parseServerAuthority(), new Reader());
        } catch (URISyntaxException e) {
            throw new IOException(
                    "rosbridge at " + address + ": Java does not take this host name; use its IP address");
        }
    }

    /**
     * Asks for a topic's messages in CDR: the newest one in each interval, or every one if the interval is 0.
     *
     * @param type null for the type that the topic is published with
     */
    void subscribe(String topic, @Nullable String type, long intervalMs) throws IOException {
        Map<String, Object> operation = new HashMap<>(Map.of("op", "subscribe", "topic", topic));
        operation.put("compression", "cbor-raw");
        // With no interval, the server's queue of one would only lose messages that come in a burst.
        operation.put("queue_length", intervalMs == 0 ? 0 : 1);
        operation.put("throttle_rate", intervalMs);
        // The server cannot fragment CBOR, and silently drops a message over this size, which is 10 MB by default.
        operation.put("fragment_size", MAX_RECEIVED_BYTES);
        if (type != null) {
            operation.put("type", type);
        }
        write(JSON.writeValueAsString(operation), timeout);
    }

    /**
     * Sends an operation, in fragments if it is over {@code maxBytes}. Fails if the link takes nothing for
     * {@code maxStall}. Only one thread may send at a time.
     */
    void send(Map<String, Object> operation, int maxBytes, Duration maxStall) throws IOException {
        String text = JSON.writeValueAsString(operation);
        if (text.length() <= maxBytes) {
            write(text, maxStall);
            return;
        }
        // The server keeps the fragments of all its clients in one table, so a counter would not do as the id.
        String id = UUID.randomUUID().toString();
        // Half leaves room for a fragment's own fields, and for escaping the quotes in its data.
        int size = maxBytes / 2;
        int total = (text.length() - 1) / size + 1;
        for (int number = 0; number < total; number++) {
            int start = number * size;
            String data = text.substring(start, Math.min(text.length(), start + size));
            Map<String, Object> fragment =
                    Map.of("op", "fragment", "id", id, "num", number, "total", total, "data", data);
            write(JSON.writeValueAsString(fragment), maxStall);
        }
    }

    private void write(String text, Duration maxStall) throws IOException {
        for (int start = 0; start < text.length(); start += FRAME_BYTES) {
            int end = Math.min(text.length(), start + FRAME_BYTES);
            await(socket.sendText(text.substring(start, end), end == text.length()), maxStall);
        }
    }

    /** Sends a WebSocket ping, unless the last one is unanswered. Its answer queues behind all that the server has sent. */
    void ping() {
        synchronized (this) {
            if (awaitingPong) {
                return;
            }
            awaitingPong = true;
            pingNs = clockNs.getAsLong();
        }
        // A connection that cannot send also fails to read, and the listener is told of that.
        var unused = socket.sendPing(ByteBuffer.allocate(0));
    }

    /** The shortest time in which a ping was answered, or 0 if none has been. */
    synchronized long roundTripNs() {
        return minRoundTripNs == Long.MAX_VALUE ? 0 : minRoundTripNs;
    }

    /** How much longer than the shortest round trip the unanswered ping has waited, or 0 if that is not known. */
    synchronized long queueDelayNs() {
        return awaitingPong ? Math.max(0, clockNs.getAsLong() - pingNs - minRoundTripNs) : 0;
    }

    private synchronized void recordPong() {
        if (awaitingPong) {
            minRoundTripNs = Math.min(minRoundTripNs, clockNs.getAsLong() - pingNs);
            awaitingPong = false;
        }
    }

    /** When the last part of a message came, or the connection was begun. */
    long lastDataNs() {
        return lastDataNs;
    }

    private <T> T await(CompletableFuture<T> done, Duration limit) throws IOException {
        try {
            return done.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            // Not kept as the cause, since the client's own message may quote the address and its secrets.
            throw new IOException("rosbridge at " + address + ": " + Causes.of(e));
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("stopped");
    }

    @Override
    public void close() {
        socket.abort();
    }

    private final class Reader implements WebSocket.Listener {
        private final ByteArrayOutputStream parts = new ByteArrayOutputStream();
        private long startNs;

        @Override
        public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
            long nowNs = clockNs.getAsLong();
            lastDataNs = nowNs;
            if (parts.size() == 0) {
                startNs = nowNs;
            }
            try {
                if ((long) parts.size() + data.remaining() > MAX_RECEIVED_BYTES) {
                    throw new IOException("a message is over 128 MB");
                }
                Channels.newChannel(parts).write(data);
                if (last) {
                    JsonNode message = CBOR.readTree(parts.toByteArray());
                    parts.reset();
                    byte[] cdr = message.path("msg").path("bytes").binaryValue();
                    if (cdr != null) {
                        listener.onMessage(new Received(message.path("topic").asText(), cdr), startNs, nowNs);
                    }
                }
                from.request(1);
            } catch (IOException e) {
                listener.onFailure("rosbridge sent what cannot be read: " + e.getMessage());
            }
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onPong(WebSocket from, ByteBuffer data) {
            recordPong();
            listener.onPong();
            from.request(1);
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
            if (status == MESSAGE_TOO_BIG) {
                listener.onTooLarge();
            }
            listener.onFailure("rosbridge closed the connection");
            return null;
        }

        @Override
        public void onError(WebSocket from, Throwable error) {
            listener.onFailure("the connection to rosbridge broke");
        }
    }
}
