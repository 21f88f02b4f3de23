package dev.saccade.ingest.source;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.imageio.ImageIO;
import javax.net.ssl.SSLContext;

/** A server on loopback that notes what it is asked for. */
public final class WebServer implements AutoCloseable {
    static {
        // Otherwise each small response waits 40 ms for a delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    public final List<String> requests = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    /** How a file is served. */
    public enum Style {
        RANGES,
        LENGTH,
        CHUNKED
    }

    public WebServer(HttpHandler handler) throws IOException {
        this(null, handler);
    }

    public WebServer(SSLContext tls, HttpHandler handler) throws IOException {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            requests.add(exchange.getRequestURI().toString());
            // A handler that throws drops the connection, and does not end the body properly.
            handler.handle(exchange);
            exchange.close();
        });
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public String url(String target) {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:" + port() + target;
    }

    public static HttpHandler files(Path folder, Style style) {
        return exchange -> {
            Path file = folder.resolve(exchange.getRequestURI().getPath().substring(1));
            if (Files.exists(file)) {
                send(exchange, Files.readAllBytes(file), style, Integer.MAX_VALUE);
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
        };
    }

    public static void send(HttpExchange exchange, byte[] body) throws IOException {
        send(exchange, body, Style.LENGTH, Integer.MAX_VALUE);
    }

    /** Drops the connection at the byte {@code cutAt} of the file. */
    public static void send(HttpExchange exchange, byte[] file, Style style, int cutAt) throws IOException {
        String range = exchange.getRequestHeaders().getFirst("Range");
        int start = 0;
        int end = file.length;
        if (style == Style.RANGES && range != null) {
            String[] bounds = range.substring("bytes=".length()).split("-", -1);
            start = Integer.parseInt(bounds[0]);
            end = bounds[1].isEmpty() ? end : Integer.parseInt(bounds[1]) + 1;
            exchange.getResponseHeaders().add("Content-Range", "bytes " + start + "-" + (end - 1) + "/" + file.length);
            exchange.sendResponseHeaders(206, end - start);
        } else {
            exchange.sendResponseHeaders(200, style == Style.CHUNKED ? 0 : end);
        }
        exchange.getResponseBody().write(file, start, Math.max(0, Math.min(end, cutAt) - start));
        exchange.getResponseBody().flush();
        if (cutAt < end) {
            throw new IOException("cut");
        }
    }

    public static void redirect(HttpExchange exchange, String location) throws IOException {
        exchange.getResponseHeaders().add("Location", location);
        exchange.sendResponseHeaders(302, -1);
    }

    public static byte[] jpeg() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(64, 48, BufferedImage.TYPE_INT_RGB), "jpg", file);
        return file.toByteArray();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
