package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.saccade.protocol.FrameHeaders;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Cameras on loopback that stop, stall and come back. */
@Timeout(180)
class LiveCameraTest {
    private final List<Process> started = new ArrayList<>();

    @TempDir
    Path folder;

    private Process start(Object... command) throws IOException {
        Process process = new ProcessBuilder(
                        Arrays.stream(command).map(String::valueOf).toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        started.add(process);
        return process;
    }

    @AfterEach
    void stop() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private Process publish(int port) throws IOException {
        return start(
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

    private static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private static long frames(String prefix, String camera) throws IOException {
        return Cluster.read(Cluster.bootstrap(), prefix + ".frames").stream()
                .filter(record -> new String(record.key(), UTF_8).equals(camera))
                .count();
    }

    @Test
    void anRtspCameraComesBackWhileASilentOneHoldsNothingUpAndNoPasswordShows() throws Exception {
        int port = Addresses.free(0);
        Files.writeString(folder.resolve("mediamtx.yml"), """
                rtspAddress: 127.0.0.1:%d
                rtspTransports: [tcp]
                rtmp: false
                hls: false
                webrtc: false
                srt: false
                authInternalUsers:
                  - {user: me, pass: hunter2, permissions: [{action: publish}, {action: read}]}
                paths:
                  door:
                """.formatted(port));
        start(Needs.program("mediamtx"));
        Needs.eventually("MediaMTX", () -> listens(port));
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
            String id = "127.0.0.1-" + port;
            Needs.eventually("frames", () -> frames("rtsp", id) > 5);
            ingest.await("camera 127.0.0.1-" + silent.getLocalPort() + ": .*trying again");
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
                .allMatch(record -> FrameHeaders.read(record.headers()).live());
    }
}
