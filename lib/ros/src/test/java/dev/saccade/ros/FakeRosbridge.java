package dev.saccade.ros;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.saccade.net.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.java_websocket.WebSocket;
import org.java_websocket.drafts.Draft_6455;
import org.java_websocket.framing.Framedata;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;

/**
 * A stand-in with the limits that rosbridge_suite 2.1.0 has when it runs: it closes a connection that sends over
 * its limit, joins fragments, silently drops CBOR over the client's fragment size, and queues without bound both ways.
 */
final class FakeRosbridge extends WebSocketServer implements AutoCloseable {
    /** The default of max_message_size, which limits both directions. */
    static final int MAX_MESSAGE_SIZE = 10_000_000;

    /** The subscriptions, in the order in which they were made. */
    final BlockingQueue<Subscription> subscriptions = new LinkedBlockingQueue<>();
    /** The publish operations that have been carried out, but for acknowledgements. */
    final BlockingQueue<JsonNode> published = new LinkedBlockingQueue<>();

    final BlockingQueue<WebSocket> disconnected = new LinkedBlockingQueue<>();
    /** Later releases do not let a client's fragment size exceed their max_message_size. */
    volatile int maxFragmentSize = Integer.MAX_VALUE;
    /** False for a server whose topics_glob does not allow the topic of acknowledgements. */
    volatile boolean allowsAcks = true;
    /** True while pongs wait behind other messages for a slow link. */
    volatile boolean delaysPongs;

    private final CountDownLatch listening = new CountDownLatch(1);
    private final Map<String, Subscription> byTopic = new HashMap<>();
    private final Map<String, List<String>> fragments = new HashMap<>();
    private final Deque<Runnable> incoming = new ArrayDeque<>();
    private final Semaphore pongs = new Semaphore(0);
    private boolean busy;

    record Subscription(WebSocket client, JsonNode request) {}

    FakeRosbridge(int maxIncomingBytes) throws InterruptedException {
        super(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                1,
                List.of(new Draft_6455(List.of(), maxIncomingBytes)));
        setTcpNoDelay(true);
        start();
        listening.await();
    }

    Address address() {
        return Rosbridge.address("ws://127.0.0.1:" + getPort());
    }

    /** A busy server reads operations into its queue, and carries them out only afterwards. */
    synchronized void setBusy(boolean busy) {
        this.busy = busy;
        while (!busy && !incoming.isEmpty()) {
            incoming.remove().run();
        }
    }

    void send(Subscription to, byte[] cdr) {
        try {
            byte[] message = new CBORMapper()
                    .writeValueAsBytes(Map.of(
                            "op",
                            "publish",
                            "topic",
                            to.request().path("topic").asText(),
                            "msg",
                            Map.of("bytes", cdr)));
            if (message.length
                    <= Math.min(
                            maxFragmentSize, to.request().path("fragment_size").asInt(MAX_MESSAGE_SIZE))) {
                to.client().send(message);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until the client has read all that it was sent, which it must do before it can answer a ping. */
    void awaitRead(Subscription subscription) throws InterruptedException {
        subscription.client().sendPing();
        pongs.acquire();
    }

    @Override
    public synchronized void onMessage(WebSocket client, String text) {
        incoming.add(() -> carryOut(client, text));
        setBusy(busy);
    }

    private void carryOut(WebSocket client, String text) {
        JsonNode operation;
        try {
            operation = new JsonMapper().readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String topic = operation.path("topic").asText();
        switch (operation.path("op").asText()) {
            case "subscribe" -> {
                byTopic.put(topic, new Subscription(client, operation));
                subscriptions.add(byTopic.get(topic));
            }
            case "fragment" -> {
                List<String> parts =
                        fragments.computeIfAbsent(operation.get("id").asText(), id -> new ArrayList<>());
                parts.add(operation.get("num").asInt(), operation.get("data").asText());
                if (parts.size() == operation.get("total").asInt()) {
                    carryOut(client, String.join("", parts));
                }
            }
            case "publish" -> {
                if (!topic.startsWith(RosbridgePublisher.ACK_TOPIC_PREFIX)) {
                    published.add(operation);
                } else if (allowsAcks) {
                    int number = operation.at("/msg/data").asInt();
                    send(byTopic.get(topic), Bytes.cdr().aligned(number, 4).toByteArray());
                }
            }
            default -> {}
        }
    }

    @Override
    public void onWebsocketPing(WebSocket client, Framedata ping) {
        if (!delaysPongs) {
            super.onWebsocketPing(client, ping);
        }
    }

    @Override
    public void onWebsocketPong(WebSocket client, Framedata pong) {
        pongs.release();
    }

    @Override
    public void onStart() {
        listening.countDown();
    }

    @Override
    public void onOpen(WebSocket client, ClientHandshake handshake) {}

    @Override
    public void onClose(WebSocket client, int code, String reason, boolean remote) {
        disconnected.add(client);
    }

    @Override
    public void onError(WebSocket client, Exception error) {}

    @Override
    public void close() {
        try {
            stop();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
