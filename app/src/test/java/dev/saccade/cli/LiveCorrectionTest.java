package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.options.Addresses;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.HintResult;
import dev.saccade.protocol.Timings;
import java.awt.image.Raster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real footage over RTSP, through the three services as processes of their own, corrected in a browser. */
@Timeout(240)
@Tag("slow")
class LiveCorrectionTest {
    private static final int SIGN = 6;
    private static final int WIDTH = 428;
    private static final int HEIGHT = 240;

    /** The clip's 75 frames play forwards and then backwards, so that the camera never cuts. */
    private static final int LOOP = 150;

    @TempDir
    Path folder;

    private Service service(Object... args) throws IOException {
        return new Service(
                folder,
                Stream.concat(
                                Stream.of(args),
                                Stream.of("--bootstrap", Cluster.bootstrap(), "--prefix", "correct", "--partitions", 1))
                        .toArray());
    }

    @Test
    void aCorrectionStaysOnItsCarAndIsStillListedAfterTheSinkRestarts() throws Exception {
        Path clip = Needs.shared("data/objects/roundabout-car");
        int rtsp = Addresses.free(0);
        int viewer = Addresses.free(0);
        Object[] sinkArgs = {"sink", "--no-files", "--viewer", viewer};
        try (Peers peers = new Peers(folder);
                BrowserPage browser = new BrowserPage();
                Service process = service("process");
                Service sink = service(sinkArgs)) {
            sink.await("Reading");
            String address = "rtsp://127.0.0.1:" + rtsp;
            try (PacedCamera camera = serve(peers, clip, rtsp);
                    Service ingest = service(
                            "ingest",
                            address + "/car",
                            address + "/none",
                            "--camera=car",
                            "--camera=dead",
                            "--source-timeout=90s")) {
                browser.page.navigate("http://127.0.0.1:" + viewer);
                browser.expect("#grid li:last-child", "Failed");
                browser.expect("#grid li:first-child", "Live");
                browser.page.locator("#grid a").first().press("Enter");
                browser.expect("#layer-note", "needs --trace");

                // A correction rightly ends if its object has changed much over a second of skipped frames.
                camera.awaitPace();
                // The cursor starts in the middle, where the car is in every frame.
                browser.press("ArrowDown", "ArrowDown", "Enter");
                long clicked = browser.frame();
                Needs.eventually("ten frames", () -> newestFrame() > clicked + 10);
                browser.press("s", "i", "Enter");
                browser.expect("#hints li", "1signApplied");
                long applied = newestFrame();

                sink.terminate();
                browser.expect("#link", "Sink stopped");
                browser.page.click(".brand");
                browser.page.locator("#grid a").last().click();
                browser.expect("#missed", "0 late");
                assertThat(browser.page.textContent("#total"))
                        .as("the other camera's figures")
                        .isEmpty();
                browser.page.click(".brand");
                browser.page.locator("#grid a").first().click();
                try (Service again = service(sinkArgs)) {
                    Needs.eventually("thirty frames", () -> newestFrame() > applied + 30);
                    again.await("Reading");
                    browser.page.locator("#hints button").press("Enter");
                    browser.expect("#hints li", "Ended: it was undone");
                }
                assertThat(ingest.log() + process.log()).doesNotContain("ERROR");
            }
        }
        assertOnTheCar(clip);
    }

    private static PacedCamera serve(Peers peers, Path clip, int port) throws Exception {
        peers.startRtspServer(port, "readTimeout: 90s\npaths:\n  car:\n");
        String options = "-probesize 32 -f image2pipe -c:v mjpeg -framerate 5 -threads 1 -i - -vf scale=%d:%d"
                + " -pix_fmt yuv420p -c:v libx264 -preset ultrafast -tune zerolatency -g 5"
                + " -f rtsp -rtsp_transport tcp rtsp://127.0.0.1:%d/car";
        Process encoder = peers.start(Stream.concat(
                        Stream.of(Needs.program("ffmpeg")),
                        Stream.of(options.formatted(WIDTH, HEIGHT, port).split(" ", -1)))
                .toArray());
        List<Path> images = ImageFiles.list(clip.resolve("images"));
        return new PacedCamera(encoder.getOutputStream(), frame -> images.get(inClip(frame)), "correct.timings");
    }

    private static int inClip(long frame) {
        int at = (int) (frame % LOOP);
        return Math.min(at, LOOP - 1 - at);
    }

    private static long newestFrame() throws IOException {
        return Cluster.timings(Cluster.bootstrap(), "correct").stream()
                .mapToLong(Timings::frame)
                .max()
                .orElse(0);
    }

    /** Ingest joins the stream at an unknown frame, so the labels are aligned where they fit best. */
    private static void assertOnTheCar(Path clip) throws IOException {
        Set<Long> corrected = Cluster.timings(Cluster.bootstrap(), "correct").stream()
                .filter(frame -> frame.hints().stream().anyMatch(hint -> hint.state() == HintResult.State.APPLIED))
                .map(Timings::frame)
                .collect(Collectors.toSet());
        Map<Long, BitSet> signs = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> mask : Cluster.read(Cluster.bootstrap(), "correct.masks")) {
            long frame = HeaderCodec.read(mask.headers()).frame();
            if (corrected.contains(frame)) {
                signs.put(frame, pixelsOf(SIGN, mask.value()));
            }
        }
        List<BitSet> cars = new ArrayList<>();
        for (Path labels : ImageFiles.list(clip.resolve("labels"))) {
            cars.add(pixelsOf(1, Files.readAllBytes(labels)));
        }
        double worstIou = IntStream.range(0, LOOP)
                .mapToDouble(start -> signs.entrySet().stream()
                        .mapToDouble(mask -> iou(mask.getValue(), cars.get(inClip(start + mask.getKey()))))
                        .min()
                        .orElseThrow())
                .max()
                .orElseThrow();
        assertThat(signs).hasSizeGreaterThan(10);
        assertThat(worstIou).isGreaterThan(0.6);
    }

    private static BitSet pixelsOf(int label, byte[] png) throws IOException {
        Raster raster = ImageIO.read(new ByteArrayInputStream(png)).getRaster();
        BitSet pixels = new BitSet();
        IntStream.range(0, WIDTH * HEIGHT)
                .filter(at -> raster.getSample(
                                at % WIDTH * raster.getWidth() / WIDTH, at / WIDTH * raster.getHeight() / HEIGHT, 0)
                        == label)
                .forEach(pixels::set);
        return pixels;
    }

    private static double iou(BitSet one, BitSet other) {
        BitSet both = (BitSet) one.clone();
        both.and(other);
        return (double) both.cardinality() / (one.cardinality() + other.cardinality() - both.cardinality());
    }
}
