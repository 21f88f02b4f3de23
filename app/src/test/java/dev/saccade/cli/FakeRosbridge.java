package dev.saccade.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.java_websocket.WebSocket;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;

/** A server on loopback that speaks rosbridge's protocol. */
abstract class FakeRosbridge extends WebSocketServer {
    private final CountDownLatch listening = new CountDownLatch(1);

    FakeRosbridge() {
        super(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
    }

    /** Starts it, and returns its address. */
    String listen() throws InterruptedException {
        start();
        listening.await();
        return "ws://127.0.0.1:" + getPort();
    }

    abstract void onOperation(WebSocket client, JsonNode operation) throws IOException;

    /** A message as a {@code cbor-raw} subscription gets it. */
    static byte[] published(String topic, byte[] cdr) throws IOException {
        return new CBORMapper().writeValueAsBytes(Map.of("op", "publish", "topic", topic, "msg", Map.of("bytes", cdr)));
    }

    @Override
    public void onMessage(WebSocket client, String text) {
        try {
            onOperation(client, new JsonMapper().readTree(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void onStart() {
        listening.countDown();
    }

    @Override
    public void onOpen(WebSocket client, ClientHandshake handshake) {}

    @Override
    public void onClose(WebSocket client, int code, String reason, boolean remote) {}

    @Override
    public void onError(WebSocket client, Exception error) {}
}
