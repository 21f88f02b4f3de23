package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The page in headless Chromium, against the real pipeline. */
@Timeout(240)
class ViewerTest {
    private static final String CAMERA = "<img src=x onerror=alert(1)>";
    private static final int SIGN = 6;

    private final List<String> errors = new CopyOnWriteArrayList<>();
    private Playwright playwright;
    private Browser browser;
    private Page page;

    @TempDir
    Path folder;

    @BeforeEach
    void openBrowser() {
        Path chromium = Path.of(Needs.program("chromium"));
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(chromium)
                        .setArgs(List.of("--disable-gpu", "--disable-quic")));
        page = browser.newPage();
        page.setDefaultTimeout(60_000);
        PlaywrightAssertions.setDefaultAssertionTimeout(60_000);
        page.onPageError(errors::add);
    }

    @AfterEach
    void closeBrowser() {
        if (playwright != null) {
            playwright.close();
        }
        assertThat(errors).isEmpty();
    }

    private void expect(String selector, String text) {
        PlaywrightAssertions.assertThat(page.locator(selector + ":visible")).containsText(text);
    }

    private boolean newestMaskHasASignOnTheRoad() throws IOException {
        try (Stream<Path> cameras = Files.list(folder.resolve("out"))) {
            List<Path> masks =
                    cameras.flatMap(camera -> Street.masks(camera).stream()).toList();
            return Street.pixels(masks.get(masks.size() - 1))[172 * 256 + 128] == SIGN;
        }
    }

    @Test
    void aPersonWatchesCorrectsByMouseUndoesByKeyboardAndSeesTheRunEnd() throws Exception {
        Path still = Street.write(folder, 1, 1).resolve("000000.png");
        for (int frame = 1; frame < 1500; frame++) {
            Files.createLink(still.resolveSibling(frame + ".png"), still);
        }
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Service run = new Service(
                        folder,
                        "run",
                        still.getParent(),
                        "--live",
                        "--fps",
                        5,
                        "--camera",
                        CAMERA,
                        "--budget",
                        "30%",
                        "--out",
                        folder.resolve("out"),
                        "--viewer",
                        busy.getLocalPort())) {
            page.navigate(run.await("Viewer +(\\S+)\\R"));
            expect("#empty", "No cameras yet");
            expect("#grid b", CAMERA);
            page.locator("#grid a").press("Enter");
            expect("#layer-note", "what the network saw");
            expect("#state", "Live");

            var box = page.locator("#view").boundingBox();
            page.mouse().move(box.x + box.width / 2, box.y + box.height * 0.9);
            expect("#pointed", "road");
            page.mouse().click(box.x + box.width / 2, box.y + box.height * 0.9);
            page.selectOption("#label", "sign");
            page.click("#hint .primary");
            expect("#hints", "sign");
            Needs.eventually("the hint in a mask", this::newestMaskHasASignOnTheRoad);
            page.locator("#hints button").press("Enter");
            Needs.eventually("the hint undone", () -> !newestMaskHasASignOnTheRoad());

            Object before = page.evaluate(
                    "document.getElementById('pause').click(), document.getElementById('view').toDataURL()");
            page.locator("#legend button").nth(3).press("Space");
            assertThat(page.evaluate("document.getElementById('view').toDataURL()"))
                    .isNotEqualTo(before);

            page.setViewportSize(360, 740);
            assertThat((Integer) page.evaluate("document.documentElement.scrollWidth"))
                    .isLessThanOrEqualTo(360);
            run.terminate();
            expect("#link", "Run finished");
        }
        try (Stream<Path> left = Files.list(folder)) {
            assertThat(left)
                    .as("the embedded broker's data")
                    .noneMatch(path -> path.getFileName().toString().startsWith("saccade-"));
        }
    }

    @Test
    void aTokenIsAskedForAndAStallAndALostConnectionAreShown() throws Exception {
        String broker = Cluster.bootstrap();
        try (Service sink = new Service(
                folder,
                "sink",
                "--bootstrap",
                broker,
                "--prefix",
                "stall",
                "--partitions",
                1,
                "--no-files",
                "--viewer",
                0,
                "--viewer-token",
                "0123456789abcdef")) {
            String url = sink.await("Viewer +(\\S+)\\R");
            sink.await("Reading");
            try (Producer<byte[], byte[]> producer = Connection.to(broker).producer()) {
                producer.send(new ProducerRecord<>(
                                "stall.timings",
                                Json.write(new Timings(
                                        "door",
                                        0,
                                        Timings.Status.SKIPPED,
                                        0,
                                        0,
                                        "33ms",
                                        33.0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        Map.of(),
                                        null, List.of()))))
                        .get();
            }
            page.navigate(url);
            page.fill("#token", "0123456789abcdef");
            page.press("#token", "Enter");
            expect("#grid .badge", "Stalled");
            HttpRequest foreign = HttpRequest.newBuilder(URI.create(url + "api/state"))
                    .header("Origin", "http://other.example")
                    .header("Authorization", "Bearer 0123456789abcdef")
                    .build();
            assertThat(HttpClient.newHttpClient()
                            .send(foreign, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(403);
        }
        expect("#link", "Connection lost");
    }
}
