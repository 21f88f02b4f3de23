package dev.saccade.sink.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Json;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.Result;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves the page, and each camera's {@linkplain MjpegStreams MJPEG stream}. The page pulls pictures when it is ready for them, so a slow browser misses some and slows nothing.
 */
public final class Viewer implements Output {
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
    private static final Duration LONG_POLL = Duration.ofSeconds(1);
    /** A page asks for its state twice a second, so in this time it learns that the run is over. */
    private static final Duration SHUTDOWN_DELAY = Duration.ofMillis(1200);

    private static final int MAX_HINT_BYTES = 4096;
    private static final int PAGE_THREADS = 32;
    private static final Pattern STREAM_PATH = Pattern.compile("(?s)/cameras/(.+)/overlay\\.mjpg");

    private final ViewerState state = new ViewerState(System::nanoTime);
    private final AccessControl accessControl;
    private final HttpServer server;
    private final ExecutorService threads = newThreads();
    private final HintSender hints;
    private final MjpegStreams streams;

    /**
     * Where to listen, and for whom.
     *
     * @param address if its port is busy, any other is taken
     * @param names host names, beyond addresses and localhost, by which the page may be reached
     */
    public record Access(
            InetSocketAddress address,
            Set<String> names,
            @Nullable String token) {}

    /** Starts serving, and takes over the sender. {@code streamSide} is the longest side of an MJPEG picture. */
    public Viewer(Access access, HintSender hints, int streamSide) {
        streams = new MjpegStreams(state, streamSide, System::nanoTime);
        this.hints = hints;
        if (access.address().isUnresolved()) {
            throw new IllegalArgumentException(
                    "the viewer's host " + access.address().getHostString() + " is unknown");
        }
        accessControl =
                new AccessControl(access.address().getAddress().isLoopbackAddress(), access.names(), access.token());
        // Without this, the JDK's server holds each reply's body back for 40 ms.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        server = listen(access.address());
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                handle(exchange);
            }
        });
        server.start();
    }

    /** Threads end when they are idle, since few of the many that streams may need are usually in use. */
    private static ExecutorService newThreads() {
        int count = PAGE_THREADS + MjpegStreams.MAX_WATCHERS;
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(count, count, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(task, "saccade-viewer");
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static HttpServer listen(InetSocketAddress address) {
        try {
            return HttpServer.create(address, 0);
        } catch (IOException e) {
            if (address.getPort() == 0) {
                throw new UncheckedIOException(
                        "the viewer cannot listen on " + address.getHostString() + "; give --no-viewer to go without",
                        e);
            }
            return listen(new InetSocketAddress(address.getAddress(), 0));
        }
    }

    /** The page's address. */
    public String url() {
        InetAddress host = server.getAddress().getAddress();
        return "http://"
                + (host.isAnyLocalAddress()
                        ? "127.0.0.1"
                        : host instanceof Inet6Address
                                ? "[" + host.getHostAddress().replace("0:0:0:0:0:0:0:1", "::1") + "]"
                                : host.getHostAddress())
                + ":" + server.getAddress().getPort() + "/";
    }

    /** Whether someone is looking at a camera's layers just now. */
    public boolean wantsTrace() {
        return state.wantsTrace();
    }

    /** Whether someone is looking at pictures just now. */
    public boolean wantsImages() {
        return state.snapshots().areShown() || streams.areWatched();
    }

    /** Takes ingest's word on a camera. Any thread may call it. */
    public void acceptStatus(CameraStatus status) {
        state.accept(status);
    }

    /** Takes the cameras of the cameras file, each with the corners of its zones by name. Any thread may call it. */
    public void setSite(Map<String, Map<String, double[]>> zonesByCamera) {
        state.setSite(zonesByCamera);
    }

    private void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Matcher stream = STREAM_PATH.matcher(path);
        if (!accessControl.isSameOrigin(exchange.getRequestHeaders())) {
            refuse(
                    exchange,
                    403,
                    "This request is from another site, or for a host name that --viewer-name does not give.");
        } else if (stream.matches()) {
            serveStream(exchange, stream.group(1));
        } else if (!path.startsWith("/api/")) {
            serveFile(exchange, path.equals("/") ? "index.html" : path.substring(1));
        } else if (!accessControl.hasToken(exchange.getRequestHeaders())) {
            refuse(exchange, 401, "This viewer needs its token.");
        } else {
            try {
                answer(exchange, exchange.getRequestMethod() + " " + path);
            } catch (IllegalArgumentException e) {
                refuse(exchange, 400, String.valueOf(e.getMessage()));
            } catch (ClusterException e) {
                refuse(exchange, 502, String.valueOf(e.getMessage()));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void answer(HttpExchange exchange, String route) throws IOException, InterruptedException {
        String camera = parameter(exchange, "camera", "");
        switch (route) {
            case "GET /api/state" -> send(exchange, 200, "application/json", Json.write(state.overview(camera)));
            case "GET /api/picture" -> {
                boolean detail = !parameter(exchange, "wait", "").isEmpty();
                state.snapshots().request(camera, detail);
                Optional<Snapshots.Snapshot> snapshot = state.snapshots()
                        .await(
                                camera,
                                Long.parseLong(parameter(exchange, "after", "0")),
                                detail ? LONG_POLL : Duration.ZERO);
                send(
                        exchange,
                        snapshot.isPresent() ? 200 : 204,
                        "application/json",
                        snapshot.map(Json::write).orElse(new byte[0]));
            }
            case "POST /api/hints" -> {
                HintRecord hint = Json.read(exchange.getRequestBody().readNBytes(MAX_HINT_BYTES), HintRecord.class);
                int partition = state.partitionOf(camera)
                        .orElseThrow(() -> new IllegalArgumentException("There is no such camera."));
                hints.send(camera, partition, hint);
                send(exchange, 204, "text/plain", new byte[0]);
            }
            default -> refuse(exchange, 404, "Not found.");
        }
    }

    private void serveStream(HttpExchange exchange, String camera) throws IOException {
        if (!accessControl.mayWatch(exchange.getRequestHeaders())) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"Saccade\"");
            refuse(exchange, 401, "This stream needs the viewer's token as the password, with any user name.");
        } else if (!state.admit(camera)) {
            refuse(exchange, 404, "The viewer has no such camera.");
        } else if (exchange.getRequestMethod().equals("HEAD")) {
            sendHeaders(exchange, 200, MjpegStreams.CONTENT_TYPE, -1);
        } else {
            try (MjpegStreams.Watcher watcher = streams.watch(camera).orElse(null)) {
                if (watcher == null) {
                    refuse(exchange, 503, "Already " + MjpegStreams.MAX_WATCHERS + " streams are being watched.");
                } else {
                    sendHeaders(exchange, 200, MjpegStreams.CONTENT_TYPE, 0);
                    watcher.sendTo(exchange.getResponseBody());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static String parameter(HttpExchange exchange, String name, String otherwise) {
        return Arrays.stream(Objects.toString(exchange.getRequestURI().getRawQuery(), "")
                        .split("&", -1))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .findFirst()
                .orElse(otherwise);
    }

    private static void serveFile(HttpExchange exchange, String name) throws IOException {
        String type = name.matches("[a-z]+\\.[a-z]+") ? TYPES.get(name.substring(name.indexOf('.') + 1)) : null;
        try (InputStream file = type == null ? null : Viewer.class.getResourceAsStream(name)) {
            if (file == null || type == null) {
                refuse(exchange, 404, "Not found.");
            } else {
                send(exchange, 200, type, file.readAllBytes());
            }
        }
    }

    private static void refuse(HttpExchange exchange, int status, String why) throws IOException {
        send(exchange, status, "text/plain", why.getBytes(UTF_8));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        sendHeaders(exchange, status, type + "; charset=utf-8", body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    /** {@code length} is 0 for a body of unknown length, and -1 for none. */
    private static void sendHeaders(HttpExchange exchange, int status, String type, int length) throws IOException {
        Map.of(
                        "Content-Type",
                        type,
                        "Cache-Control",
                        "no-store",
                        "X-Content-Type-Options",
                        "nosniff",
                        "Referrer-Policy",
                        "no-referrer",
                        "Content-Security-Policy",
                        "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
                .forEach(exchange.getResponseHeaders()::set);
        exchange.sendResponseHeaders(status, length);
    }

    @Override
    public void accept(Result result) {
        state.accept(result);
        if (result.mask() != null) {
            streams.accept(result);
        }
    }

    @Override
    public void tick() {
        state.snapshots().catchUp();
        streams.tick();
    }

    @Override
    public void close() {
        state.finish();
        streams.close();
        if (state.isWatched()) {
            java.util.concurrent.locks.LockSupport.parkNanos(SHUTDOWN_DELAY.toNanos());
        }
        server.stop(0);
        threads.shutdownNow();
        hints.close();
    }
}
