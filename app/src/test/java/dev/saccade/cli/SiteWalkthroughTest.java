package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.saccade.cli.options.Addresses;
import dev.saccade.engine.model.ModelCache;
import dev.saccade.protocol.HeaderCodec;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The walkthrough of docs/site.md, with its own files, on separate services, MediaMTX and Prometheus. */
@Timeout(300)
@Tag("slow")
class SiteWalkthroughTest {
    private static final String PASSWORD = "hunter2@a#b/c?d e";
    private static final String TOKEN = "0123456789abcdef";
    private static final String GONE = "the server no longer offers this stream (404)";
    private static final JsonMapper JSON = new JsonMapper();

    private final int rtsp = Addresses.free(0);
    private final int prometheus = Addresses.free(0);
    private final List<Integer> metrics = List.of(Addresses.free(0), Addresses.free(0), Addresses.free(0));

    @TempDir
    Path folder;

    /** The block of the page that starts with a comment which names this file. */
    private static String fromDocs(String name) throws IOException {
        Matcher block = Pattern.compile("(?s)```yaml\n(# " + Pattern.quote(name) + "\n.*?)```")
                .matcher(Files.readString(Needs.ROOT.resolve("docs/site.md")));
        assertThat(block.find()).as(name).isTrue();
        return block.group(1);
    }

    private List<Process> startRecorder(Peers peers) throws Exception {
        String ffmpeg = Needs.program("ffmpeg");
        String hash = Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance("SHA-256").digest(PASSWORD.getBytes(UTF_8)));
        peers.startRtspServer(rtsp, """
                authInternalUsers:
                  - {user: any, permissions: [{action: publish}]}
                  - {user: viewer, pass: "sha256:%s", permissions: [{action: read}]}
                paths:
                  all_others:
                """.formatted(hash));
        for (String codec : List.of("x264", "x265")) {
            Needs.run(
                    ffmpeg,
                    "-v",
                    "error",
                    "-i",
                    Street.VIDEO,
                    "-r",
                    5,
                    "-c:v",
                    "lib" + codec,
                    "-preset",
                    "ultrafast",
                    "-" + codec + "-params",
                    "keyint=5:bframes=0" + (codec.equals("x265") ? ":log-level=none" : ""),
                    folder.resolve(codec + ".mp4"));
        }
        List<Process> channels = new ArrayList<>();
        for (int channel = 1; channel <= 4; channel++) {
            channels.add(publish(peers, channel));
        }
        return channels;
    }

    private Process publish(Peers peers, int channel) throws IOException {
        return peers.start(
                Needs.program("ffmpeg"),
                "-nostdin",
                "-re",
                "-stream_loop",
                -1,
                "-i",
                channel % 2 == 1 ? "x264.mp4" : "x265.mp4",
                "-c",
                "copy",
                "-f",
                "rtsp",
                "-rtsp_transport",
                "tcp",
                "rtsp://127.0.0.1:" + rtsp + "/channel/" + channel);
    }

    /** Puts the general model where a user who is offline would, so that it is not downloaded. */
    private void cacheGeneralModel() throws IOException {
        Path published = Needs.shared("data/models/mobile_segmenter_r4_quant_argmax_uint8.tflite");
        Path cache = Files.createDirectories(ModelCache.folder(System.getenv()).resolve("general"));
        ModelCache.writeWhole(cache.resolve(published.getFileName()), Files.readAllBytes(published));
    }

    /** The zone rule is the page's, but for a class that the test's video has in that zone. */
    private void startPrometheus(Peers peers) throws IOException {
        String targets = metrics.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(", "));
        Files.writeString(
                folder.resolve("prometheus.yml"),
                fromDocs("prometheus.yml").replace("127.0.0.1:9100", targets).replace("5s", "1s"));
        Files.copy(Needs.ROOT.resolve("deploy/alerts.yml"), folder.resolve("alerts.yml"));
        Files.writeString(folder.resolve("zones.yml"), fromDocs("zones.yml").replace("\"car\"", "\"road\""));
        peers.start(
                Needs.program("prometheus"),
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=tsdb",
                "--web.listen-address=127.0.0.1:" + prometheus);
    }

    private Service start(int index, Map<String, String> environment, Object... args) throws IOException {
        Stream<Object> shared = Stream.of(
                "--cameras",
                folder.resolve("cameras.yaml"),
                "--metrics",
                metrics.get(index),
                "--bootstrap",
                Cluster.bootstrap(),
                "--prefix",
                "site",
                "--partitions",
                2);
        return new Service(
                environment,
                "-Xmx1g",
                folder,
                Stream.concat(Arrays.stream(args), shared).toArray());
    }

    private JsonNode query(String expression) throws IOException {
        return JSON.readTree(Service.get(prometheus, "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8)))
                .at("/data/result");
    }

    private void await(String expression) throws Exception {
        Needs.eventually(expression, () -> !query(expression).isEmpty());
    }

    private List<String> firing() throws IOException {
        List<String> alerts = new ArrayList<>();
        for (JsonNode alert :
                JSON.readTree(Service.get(prometheus, "/api/v1/alerts")).at("/data/alerts")) {
            if (alert.path("state").asText().equals("firing")) {
                alerts.add(alert.at("/labels/alertname").asText() + " "
                        + alert.at("/labels/camera").asText() + " "
                        + alert.at("/annotations/description").asText());
            }
        }
        return alerts;
    }

    private static List<String> runsOf(String camera) throws IOException {
        return Cluster.read(Cluster.bootstrap(), "site.masks").stream()
                .filter(record -> new String(record.key(), UTF_8).equals(camera))
                .map(record -> HeaderCodec.read(record.headers()).run())
                .distinct()
                .toList();
    }

    @Test
    void fourCamerasWithTwoModelsLeadToFiringAlertsAndOutliveEdits() throws Exception {
        Needs.program("prometheus");
        String cameras = fromDocs("cameras.yaml")
                .replace("recorder.local", "127.0.0.1:" + rtsp)
                .replace("fps: 5", "fps: 2");
        Path file = Files.writeString(folder.resolve("cameras.yaml"), cameras);
        cacheGeneralModel();
        try (Peers peers = new Peers(folder)) {
            List<Process> channels = startRecorder(peers);
            startPrometheus(peers);
            Path out = folder.resolve("out");
            try (Service process = start(0, Map.of(), "process");
                    Service sink =
                            start(1, Map.of("SACCADE_VIEWER_TOKEN", TOKEN), "sink", "--out", out, "--viewer", 0);
                    Service ingest = start(2, Map.of("RECORDER_PASSWORD", PASSWORD), "ingest")) {
                process.await("street@.*, for dock, yard; general@.*, for hall, office");
                sink.await("live cameras keep at most \\d+ MB");
                String viewer = sink.await("Viewer +http://(\\S+)\\R");
                await("count(count by (camera) (saccade_class_share)) == 4");
                await("count(saccade_class_share{camera='office', class='floor'}) == 2");

                channels.get(1).destroyForcibly().waitFor();
                await("saccade_camera_state{camera='yard', state='failed'} == 1");
                editWhileRunning(file, cameras, ingest, process);
                assertThat(Needs.run(
                                Needs.program("ffmpeg"),
                                "-v",
                                "error",
                                "-analyzeduration",
                                1,
                                "-i",
                                "http://any:" + TOKEN + "@" + viewer + "cameras/dock/overlay.mjpg",
                                "-frames:v",
                                2,
                                "-f",
                                "rawvideo",
                                "-pix_fmt",
                                "gray",
                                "-"))
                        .hasSize(2 * 256 * 192);
                Needs.eventually("two alerts", () -> firing().size() >= 2);
                assertThat(firing()).containsExactlyInAnyOrder("GateBlocked dock ", "SaccadeCameraDown yard " + GONE);
                assertThat(Service.get(metrics.get(2), "/ready"))
                        .isEqualTo("ready\ncamera yard: failed: " + GONE + "\n");
                assertThat(viewerState(viewer).findValuesAsText("state"))
                        .containsExactly("live", "live", "live", "failed");
                assertEveryPanelHasData();

                publish(peers, 2);
                await("saccade_camera_reconnections_total{camera='yard'} == 1");
                await("saccade_ingest_failures_total > 0");
                ingest.await("site.frames holds about \\d+ minutes");
                assertThat(Stream.of(ingest.log(), process.log(), sink.log(), Service.get(metrics.get(2), "/metrics")))
                        .allSatisfy(text -> assertThat(text).doesNotContain("hunter2", "org.apache.kafka"));
            }
            assertThat(runsOf("dock"))
                    .as("a camera whose zones alone were edited")
                    .hasSize(1);
            assertThat(runsOf("hall")).as("a camera whose rate was edited").hasSize(2);
            assertThat(Street.listed(out.resolve("hall"), "Z"))
                    .hasSizeGreaterThan(1)
                    .allMatch(segment -> Files.exists(segment.resolve("stats.jsonl")));
        }
    }

    /** A bad edit, and then one that renames a camera, changes another's rate and gives a third one more zone. */
    private void editWhileRunning(Path file, String cameras, Service ingest, Service process) throws Exception {
        Files.writeString(file, cameras.replaceFirst("fps:", "fsp:"));
        ingest.await("cameras.yaml, line 5: 'fsp' is not a camera's setting");
        await("count(saccade_cameras_file_valid == 0) == 3");
        Files.writeString(
                file,
                cameras.replace("id: office", "id: lobby")
                        .replaceFirst("(?s)(id: hall.*?fps:) 2", "$1 1")
                        .replace("      gate:", "      top: [[0, 0], [1, 0], [1, 0.2]]\n      gate:"));
        process.await("is in force: changed dock .zones., changed hall .fps., added lobby, removed office");
        await("saccade_zone_share{camera='dock', zone='top'}");
        await("saccade_class_share{camera='lobby', class='floor'}");
        await("absent(saccade_camera_state{camera='office'})");
        assertThat(query("count_over_time(saccade_class_share{camera='lobby', class='pavement'}[5m])"))
                .isEmpty();
    }

    private static JsonNode viewerState(String viewer) throws IOException {
        URLConnection connection =
                URI.create("http://" + viewer + "api/state").toURL().openConnection();
        connection.setRequestProperty("Authorization", "Bearer " + TOKEN);
        try (InputStream in = connection.getInputStream()) {
            return JSON.readTree(in);
        }
    }

    /** Prometheus refuses a query that is not valid. Only frames that were skipped or rejected may have no series. */
    private void assertEveryPanelHasData() throws IOException {
        List<String> expressions = JSON.readTree(
                        Needs.ROOT.resolve("deploy/grafana-dashboard.json").toFile())
                .findValuesAsText("expr");
        assertThat(expressions).isNotEmpty().allSatisfy(expression -> {
            JsonNode result = query(expression.replace("$__rate_interval", "1m").replaceAll("\\$(camera|class)", ".*"));
            assertThat(!result.isEmpty() || expression.contains("status!="))
                    .as(expression)
                    .isTrue();
        });
    }
}
