package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The wall clock is set while the broker and all three services are at work. */
@Timeout(240)
@Tag("slow")
class ClockStepTest {
    @TempDir
    Path folder;

    /** The masks in the segments that are named after one year. */
    private long masksOf(int year) throws IOException {
        Path camera = folder.resolve("out/door");
        if (!Files.exists(camera)) {
            return 0;
        }
        try (Stream<Path> segments = Files.list(camera)) {
            return segments.filter(segment -> segment.getFileName().toString().startsWith(String.valueOf(year)))
                    .mapToLong(segment -> Street.masks(segment).size())
                    .sum();
        }
    }

    private void setClock(int days) throws IOException {
        Path next = Files.writeString(folder.resolve("next"), "%+dd%n".formatted(days));
        Files.move(next, folder.resolve("clock"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void masksGoOnUnderTheNewDateAndNoFrameIsRejected() throws Exception {
        setClock(0);
        Map<String, String> faked = Map.of(
                "LD_PRELOAD", Needs.libfaketime(),
                "FAKETIME_TIMESTAMP_FILE", folder.resolve("clock").toString(),
                "FAKETIME_CACHE_DURATION", "1",
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                "FAKETIME_FORCE_MONOTONIC_FIX", "0");
        HttpServer camera = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        byte[] image = Files.readAllBytes(Street.write(folder, 1, 1).resolve("000000.png"));
        camera.createContext("/", request -> {
            try (request) {
                request.getResponseHeaders().add("Content-Type", "image/png");
                request.sendResponseHeaders(200, image.length);
                request.getResponseBody().write(image);
            }
        });
        camera.start();
        String address = "http://127.0.0.1:" + camera.getAddress().getPort() + "/";
        try (Service run = new Service(
                faked,
                "-Duser.timezone=UTC",
                folder,
                "run",
                address,
                "--camera",
                "door",
                "--fps",
                10,
                "--out",
                folder.resolve("out"),
                "--no-viewer",
                "--no-overlay",
                "--budget",
                "10%")) {
            for (int days : List.of(0, -400, 400)) {
                setClock(days);
                int year = LocalDate.now(ZoneOffset.UTC).plusDays(days).getYear();
                Needs.eventually("masks in " + year, () -> masksOf(year) >= 10);
            }
            run.terminate();
            assertThat(run.log()).contains(" 0 rejected").doesNotContain("Lost");
        } finally {
            camera.stop(0);
        }
    }
}
