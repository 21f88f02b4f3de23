package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.saccade.cli.options.Addresses;
import dev.saccade.protocol.HeaderCodec;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Cameras on loopback that stop, stall and come back. */
@Timeout(180)
@Tag("slow")
class LiveCameraTest {
    @TempDir
    Path folder;

    private Peers peers;

    @BeforeEach
    void prepare() {
        peers = new Peers(folder);
    }

    @AfterEach
    void stop() {
        peers.close();
    }

    private Process publish(int port) throws IOException {
        return peers.start(
                Needs.program("ffmpeg"),
                "-nostdin",
                "-re",
                "-f",
                "lavfi",
                "-i",
                "testsrc2=s=160x120:r=10",
                "-t",
                120,
                "-c:v",
                "libx264",
                "-preset",
                "ultrafast",
                "-g",
                5,
                "-f",
                "rtsp",
                "-rtsp_transport",
                "tcp",
                "rtsp://me:hunter2@127.0.0.1:" + port + "/door");
    }

    private static long frames(String prefix, String camera) throws IOException {
        return Cluster.read(Cluster.bootstrap(), prefix + ".frames").stream()
                .filter(record -> new String(record.key(), UTF_8).equals(camera))
                .count();
    }

    @Test
    void anRtspCameraComesBackWhileASilentOneHoldsNothingUpAndNoPasswordShows() throws Exception {
        int port = Addresses.free(0);
        peers.startRtspServer(port, """
                authInternalUsers:
                  - {user: me, pass: hunter2, permissions: [{action: publish}, {action: read}]}
                paths:
                  door:
                """);
        Process camera = publish(port);
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Service ingest = new Service(
                        folder,
                        "ingest",
                        "rtsp://me:hunter2@127.0.0.1:" + silent.getLocalPort() + "/a?key=hunter2",
                        "rtsp://me:hunter2@127.0.0.1:" + port + "/door",
                        "--source-timeout",
                        "2s",
                        "--bootstrap",
                        Cluster.bootstrap(),
                        "--prefix",
                        "rtsp",
                        "--verbose")) {
            String id = "127.0.0.1-" + port + "-db78be";
            Needs.eventually("frames", () -> frames("rtsp", id) > 5);
            ingest.await("camera 127.0.0.1-" + silent.getLocalPort() + "-063976: .*trying again");
            camera.destroyForcibly().waitFor();
            Thread.sleep(1000);
            long before = frames("rtsp", id);
            publish(port);
            Needs.eventually("frames after the drop", () -> frames("rtsp", id) > before + 10);
            ingest.terminate();
            assertThat(ingest.log()).contains("is sending frames").doesNotContain("hunter2");
        }
    }

    @Test
    void passwordsLogInAsTypedOverRtspAndOverTlsWithTheCamerasOwnCertificate() throws Exception {
        Needs.run(
                Needs.program("sh"),
                "-c",
                "cd \"$0\" && \"$1\" req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=factory"
                        + " -keyout key.pem -out camera.pem 2>/dev/null",
                folder,
                Needs.program("openssl"));
        int port = Addresses.free(0);
        int tlsPort = Addresses.free(0);
        // No colon, since MediaMTX cannot read a Basic login that has a second one.
        String password = "hunter2@a#b/c?d e%41";
        String hash = Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance("SHA-256").digest(password.getBytes(UTF_8)));
        peers.startRtspServer(port, """
                rtspsAddress: 127.0.0.1:%d
                rtspEncryption: optional
                rtspServerKey: key.pem
                rtspServerCert: camera.pem
                authInternalUsers:
                  - {user: me, pass: hunter2, permissions: [{action: publish}]}
                  - {user: you, pass: "sha256:%s", permissions: [{action: read}]}
                paths:
                  door:
                  empty:
                """.formatted(tlsPort, hash));
        publish(port);
        String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");
        try (Service ingest = new Service(
                folder,
                "ingest",
                "rtsp://you:" + password + "@127.0.0.1:" + port + "/door",
                "rtsps://you:" + encoded + "@127.0.0.1:" + tlsPort + "/door",
                "rtsps://you:hunter2@127.0.0.1:" + tlsPort + "/door",
                "rtsp://you:" + encoded + "@127.0.0.1:" + port + "/empty",
                "--camera=typed",
                "--camera=tls",
                "--camera=wrong",
                "--camera=empty",
                "--source-cert",
                folder.resolve("camera.pem"),
                "--source-timeout=20s",
                "--bootstrap",
                Cluster.bootstrap(),
                "--prefix",
                "login",
                "--verbose")) {
            Needs.eventually("frames", () -> frames("login", "typed") > 5 && frames("login", "tls") > 5);
            ingest.await("camera wrong: the login was refused");
            ingest.await("camera empty: not found");
            ingest.terminate();
            assertThat(ingest.log()).doesNotContain("hunter2", "you:", "/door");
        }
    }

    @Test
    void aSnapshotAddressIsPolledQuietlyAndAnOutageGetsOneWarning() throws Exception {
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(64, 48, BufferedImage.TYPE_INT_RGB), "jpg", jpeg);
        AtomicInteger calls = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                boolean down = calls.incrementAndGet() > 5 && calls.get() <= 8;
                exchange.sendResponseHeaders(down ? 503 : 200, jpeg.size());
                jpeg.writeTo(exchange.getResponseBody());
            }
        });
        server.start();
        String host = "127.0.0.1:" + server.getAddress().getPort();
        try (Service ingest = new Service(
                folder,
                "ingest",
                "http://" + host + "/video.cgi?user=me@example.test&pwd=S3cret",
                "--frames=10",
                "--bootstrap",
                Cluster.bootstrap(),
                "--prefix=snapshot",
                "--verbose")) {
            ingest.await("Published 10 frames");
            assertThat(ingest.log()).containsOnlyOnce("trying again").doesNotContain("S3cret", "example", "video.cgi");
        } finally {
            server.stop(0);
        }
        assertThat(frames("snapshot", host.replace(':', '-') + "-e20fd1")).isEqualTo(10);
    }

    @Test
    void anMjpegCameraThatHangsUpIsCalledAgain() throws Exception {
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(64, 48, BufferedImage.TYPE_INT_RGB), "jpg", jpeg);
        AtomicInteger calls = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                calls.incrementAndGet();
                exchange.getResponseHeaders().add("Content-Type", "multipart/x-mixed-replace; boundary=next");
                exchange.sendResponseHeaders(200, 0);
                for (int i = 0; i < 5; i++) {
                    exchange.getResponseBody()
                            .write(("--next\r\nContent-Type: image/jpeg\r\nContent-Length: " + jpeg.size() + "\r\n\r\n")
                                    .getBytes(UTF_8));
                    jpeg.writeTo(exchange.getResponseBody());
                    exchange.getResponseBody().write("\r\n".getBytes(UTF_8));
                }
            }
        });
        server.start();
        try {
            Cli.run(
                            "ingest",
                            "http://127.0.0.1:" + server.getAddress().getPort() + "/video",
                            "--camera",
                            "gate",
                            "--frames",
                            12,
                            "--bootstrap",
                            Cluster.bootstrap(),
                            "--prefix",
                            "mjpeg")
                    .succeeded();
        } finally {
            server.stop(0);
        }
        assertThat(calls).hasValue(3);
        assertThat(Cluster.read(Cluster.bootstrap(), "mjpeg.frames"))
                .hasSize(12)
                .allMatch(record -> HeaderCodec.read(record.headers()).live());
    }
}
