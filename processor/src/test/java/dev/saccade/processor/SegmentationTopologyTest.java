package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.Settings;
import dev.saccade.engine.Zone;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.media.video.RecentPictures;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import dev.saccade.protocol.Trace;
import dev.saccade.scene.Drive;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SegmentationTopologyTest {
    private static final Topics TOPICS = new Topics("saccade");
    private static Network network;

    private final NewestFrames newest = new NewestFrames();
    private final SegmenterPool segmenters = new SegmenterPool(network, Settings.DEFAULT.withConfidence(true), 1);
    private final CameraProfiles profiles = new CameraProfiles(
            new CameraProfile(segmenters, Budget.parse("50%"), Map.of()),
            Map.of(
                    "slow", new CameraProfile(segmenters, Budget.parse("500ms"), Map.of()),
                    "auto", new CameraProfile(segmenters, Budget.parse("auto"), Map.of())));
    private final Losses losses = new Losses();
    private final Map<String, Map<String, Long>> limits = new HashMap<>();
    private long nowMs = 1_000_000;
    private TopologyTestDriver driver;

    @BeforeAll
    static void load() {
        network = OnnxNetwork.bundled(Compute.ONE_CORE);
    }

    @AfterAll
    static void unload() {
        network.close();
    }

    @BeforeEach
    void start(@TempDir Path state) {
        ProcessorSettings settings = new ProcessorSettings(JsonFrames.NONE, false, Duration.ofHours(1), () -> true);
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "application.id",
                "test",
                "state.dir",
                state.toString(),
                "default.key.serde",
                Serdes.ByteArraySerde.class,
                "default.value.serde",
                Serdes.ByteArraySerde.class));
        driver = new TopologyTestDriver(
                SegmentationTopology.build(new TopologyResources(
                        TOPICS,
                        settings,
                        profiles,
                        new CameraCacheQuota(CameraCacheQuota.BYTES_PER_WORKER),
                        new VideoDecoders.Quota(VideoDecoders.Quota.BYTES_PER_WORKER),
                        newest,
                        new WorkerLoad(),
                        (partition, camera, first, last, action) -> {},
                        RecentPictures.none(),
                        new OutputLimits(limits, Topics.MAX_RECORD_BYTES, (partition, age) -> true),
                        () -> Instant.ofEpochMilli(nowMs),
                        losses,
                        ResultListener.NONE)),
                properties);
    }

    @AfterEach
    void stop() {
        driver.close();
        segmenters.close();
    }

    private static byte[] image() throws IOException {
        return image(0);
    }

    private static byte[] image(double seconds) throws IOException {
        BufferedImage image = new BufferedImage(160, 120, BufferedImage.TYPE_3BYTE_BGR);
        System.arraycopy(
                new Drive(1, 160, 120).at(seconds).bgr(),
                0,
                ((DataBufferByte) image.getRaster().getDataBuffer()).getData(),
                0,
                3 * 160 * 120);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ImageIO.write(image, "jpg", out);
        return out.toByteArray();
    }

    private void send(String topic, String camera, byte[] value, String... headers) {
        Headers all = new RecordHeaders();
        for (int i = 0; i < headers.length; i += 2) {
            HeaderCodec.put(all, headers[i], headers[i + 1]);
        }
        driver.createInputTopic(topic, new StringSerializer(), new ByteArraySerializer())
                .pipeInput(new TestRecord<>(camera, value, all, nowMs - 25));
    }

    private List<TestRecord<String, byte[]>> read(String topic) {
        return driver.createOutputTopic(topic, new StringDeserializer(), new ByteArrayDeserializer())
                .readRecordsToList();
    }

    private <T> List<T> read(String topic, Class<T> type) {
        return read(topic).stream()
                .map(record -> Json.read(record.value(), type))
                .toList();
    }

    private byte[] stored(String camera) {
        return driver.<Bytes, byte[]>getKeyValueStore(Topics.STATE_STORE).get(Bytes.wrap(camera.getBytes(UTF_8)));
    }

    @Test
    void aLongerGapBetweenCaptureTimesLowersTheConfidence() throws IOException {
        List<Integer> sums = new ArrayList<>();
        for (String gapNs : List.of("33000000", "5000000000")) {
            send(TOPICS.frames(), "front", image(), "run", gapNs, "capture-ns", "0");
            send(TOPICS.frames(), "front", image(0.1), "run", gapNs, "capture-ns", gapNs);
            byte[] png = read(TOPICS.confidence()).get(1).value();
            sums.add(Arrays.stream(ImageIO.read(new ByteArrayInputStream(png))
                            .getRaster()
                            .getPixels(0, 0, 160, 120, (int[]) null))
                    .sum());
        }
        assertThat(sums.get(1)).isLessThan(sums.get(0));
    }

    @Test
    void eachMaskHasStatsThatAgreeWithItsPixels() throws IOException {
        profiles.replace(Map.of(
                "a",
                new CameraProfile(
                        segmenters, Budget.parse("auto"), Map.of("lower", Zone.of(0, 0.5, 1, 0.5, 1, 1, 0, 1)))));
        send(TOPICS.frames(), "a", image(), "frame", "7", "capture-ns", "99");
        send(TOPICS.frames(), "a", new byte[1]);
        send(TOPICS.frames(), "b", image());
        int[] labels = ImageIO.read(
                        new ByteArrayInputStream(read(TOPICS.masks()).get(0).value()))
                .getRaster()
                .getPixels(0, 0, 160, 120, (int[]) null);
        List<Stats> stats = read(TOPICS.stats(), Stats.class);
        assertThat(stats)
                .map(each -> each.camera() + " " + each.frame() + " " + each.captureNs() + " "
                        + each.zones().keySet())
                .containsExactly("a 7 99 [lower]", "b 0 null []");
        List<String> names = network.info().classes();
        assertThat(stats.get(0).classes().keySet()).containsExactlyElementsOf(names);
        for (String name : names) {
            IntPredicate isClass = label -> label == names.indexOf(name);
            assertThat(stats.get(0).classes().get(name))
                    .isCloseTo(Arrays.stream(labels).filter(isClass).count() / 19_200.0, within(1e-6));
            assertThat(stats.get(0).zones().get("lower").get(name))
                    .isCloseTo(Arrays.stream(labels).skip(9600).filter(isClass).count() / 9600.0, within(1e-6));
        }
    }

    @Test
    void classesOfOneNameAreAddedUpAndAnEmptyZoneHasNoShares() {
        List<String> names = List.of("floor", "wall", "floor");
        assertThat(ClassShares.byName(new int[] {1, 4, 3}, names)).isEqualTo(Map.of("floor", 0.5, "wall", 0.5));
        assertThat(ClassShares.byName(new int[3], names)).isEqualTo(Map.of("floor", 0.0, "wall", 0.0));
    }

    @Test
    void aCameraThatGetsAnotherModelPublishesItsClassesAndTheOthersKeepTheirState() throws IOException {
        Network renamed = new Network() {
            @Override
            public ModelInfo info() {
                return ModelInfo.builder(
                                "other",
                                network.info().classes().stream()
                                        .map(name -> "my " + name)
                                        .toList())
                        .inputMultiple(network.info().inputMultiple())
                        .outputStride(network.info().outputStride())
                        .build();
            }

            @Override
            public Runner runner() {
                return network.runner();
            }
        };
        send(TOPICS.frames(), "a", image());
        send(TOPICS.frames(), "b", image());
        try (SegmenterPool other = new SegmenterPool(renamed, Settings.DEFAULT, 1)) {
            profiles.replace(Map.of("a", new CameraProfile(other, Budget.parse("40%"), Map.of())));
            send(TOPICS.frames(), "a", image());
            send(TOPICS.frames(), "b", image());
            profiles.replace(Map.of());
        }
        send(TOPICS.frames(), "a", image());
        String usual = network.info().id();
        assertThat(read(TOPICS.masks()))
                .map(mask -> HeaderCodec.text(mask.headers(), FrameHeaders.MODEL))
                .containsExactly(usual, usual, "other", usual, usual);
        assertThat(read(TOPICS.classes(), ClassList.class))
                .map(ClassList::model)
                .containsExactly(usual, usual, "other", usual);
        assertThat(read(TOPICS.stats(), Stats.class).get(2).classes()).containsKey("my road");
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(timings -> timings.budget() + (timings.samples() > 0 ? " carried" : ""))
                .containsExactly("50%", "50%", "40%", "50% carried", "50%");
    }

    @Test
    void aNewCameraGetsNoMaskFromTheUsualModelWhileItsOwnIsLoading() throws Exception {
        profiles.setLoading(Set.of("a"));
        send(TOPICS.frames(), "a", image(), "live", "true");
        send(TOPICS.frames(), "b", image(), "live", "true");
        Thread processing = Thread.currentThread();
        Thread loader = new Thread(() -> {
            while (Arrays.stream(processing.getStackTrace())
                    .noneMatch(call -> call.getMethodName().equals("awaitLoaded"))) {
                Thread.onSpinWait();
            }
            profiles.replace(Map.of("a", new CameraProfile(segmenters, Budget.parse("40%"), Map.of())));
            profiles.setLoading(Set.of());
        });
        loader.setDaemon(true);
        loader.start();
        send(TOPICS.frames(), "a", image());
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(timings -> timings.status() + " " + timings.budget())
                .containsExactly("SKIPPED 50%", "SEGMENTED 50%", "SEGMENTED 40%");
    }

    @Test
    void aCameraWhoseModelWasRefusedIsRejectedAndNotMislabelled() throws IOException {
        profiles.setRefusals(Map.of("a", "there is no such model"));
        send(TOPICS.frames(), "a", image(), "live", "true");
        assertThat(read(TOPICS.masks())).isEmpty();
        assertThat(read(TOPICS.rejects(), Reject.class)).map(Reject::reason).containsExactly("there is no such model");
    }

    @Test
    void everyOutputHasTheFramesOwnHeadersAndTimestampEvenIfTheFrameIsRejected() throws IOException {
        String[] own = {
            "traceparent",
            "00-ab-cd-01",
            "tag",
            "a",
            "tag",
            "b",
            "Content-Type",
            "image/jpeg",
            "huge",
            "x".repeat(20_000),
            "model",
            "theirs"
        };
        send(TOPICS.frames(), "a", image(), own);
        send(
                TOPICS.frames(),
                "a",
                image(),
                Stream.concat(Stream.of(own), Stream.of("frame", "seven")).toArray(String[]::new));
        assertThat(Stream.of(TOPICS.masks(), TOPICS.stats(), TOPICS.timings(), TOPICS.rejects())
                        .flatMap(topic -> read(topic).stream()))
                .hasSize(5)
                .allSatisfy(output -> {
                    assertThat(output.timestamp()).isEqualTo(nowMs - 25);
                    assertThat(HeaderCodec.read(output.headers()).others())
                            .map(header -> header.name() + "=" + new String(header.value(), UTF_8))
                            .containsExactly("traceparent=00-ab-cd-01", "tag=a", "tag=b");
                    assertThat(output.headers().lastHeader("Content-Type")).isNull();
                    assertThat(output.headers().headers("model")).hasSize(1);
                });
    }

    @ParameterizedTest
    @CsvSource({
        "-100, , , true",
        "-200, , , false",
        "-200, segment.ms, 999999999999, true",
        "-200, retention.ms, -1, true",
        "-2, message.timestamp.before.max.ms, 3600000, false",
        "2, , , false",
        "2, message.timestamp.after.max.ms, 99999999, true"
    })
    void aTimestampThatItsTopicWouldRefuseOrDeleteAtOnceGivesWayToThePresent(
            int hours, String setting, Long value, boolean kept) {
        long now = 1_777_645_800_000L;
        long frame = now + Duration.ofHours(hours).toMillis();
        OutputLimits topic = new OutputLimits(
                setting == null ? Map.of() : Map.of("masks", Map.of(setting, value)), 0, (partition, age) -> true);
        assertThat(topic.timestamp(new TopicPartition("masks", 0), frame, now)).isEqualTo(kept ? frame : now);
    }

    @Test
    void underAutoOnlyALiveFrameHasADeadline() throws IOException {
        send(TOPICS.frames(), "auto", image(), "live", "true");
        send(TOPICS.frames(), "auto", image(), "live", "false");
        send(TOPICS.frames(), "auto", image());
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(timings -> timings.budget() + " " + timings.budgetMs())
                .containsExactly("auto 33.0", "auto null", "auto null");
    }

    @Test
    void aBareImageGetsAMaskAndTheNextStartsFromIt() throws IOException {
        send(TOPICS.frames(), null, image());
        send(TOPICS.frames(), null, image());
        List<TestRecord<String, byte[]>> masks = read(TOPICS.masks());
        BufferedImage mask = ImageIO.read(new ByteArrayInputStream(masks.get(1).value()));
        assertThat(List.of(mask.getWidth(), mask.getHeight(), mask.getType()))
                .containsExactly(160, 120, BufferedImage.TYPE_BYTE_GRAY);
        assertThat(Stream.of("frame", "source-partition", "source-offset", "model")
                        .map(name -> HeaderCodec.text(masks.get(1).headers(), name)))
                .containsExactly("1", "0", "1", network.info().id());
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(timings -> timings.camera() + " " + (timings.samples() > 0) + " " + timings.latencyMs())
                .containsExactly("unnamed false 25.0", "unnamed true 25.0");
        assertThat(read(TOPICS.classes(), ClassList.class))
                .singleElement()
                .matches(classes -> classes.names().contains("road"));
        assertThat(read(TOPICS.confidence())).hasSize(2);
    }

    @Test
    void badRecordsAreRejectedWithAReasonAndTheStreamGoesOn() throws IOException {
        send(TOPICS.frames(), "a", null);
        send(TOPICS.frames(), "a", "hello".getBytes(UTF_8));
        send(TOPICS.frames(), "a", Arrays.copyOf(image(), 900));
        send(TOPICS.frames(), "a", image(), "frame", "seven");
        send(TOPICS.frames(), "x".repeat(300), image());
        send(TOPICS.frames(), "a", image(), "frame", "9");
        send(TOPICS.frames(), "a", image(), "frame", "2");
        assertThat(read(TOPICS.rejects(), Reject.class))
                .map(reject -> reject.offset() + " " + reject.reason())
                .containsExactly(
                        "0 the frame is empty",
                        "1 the frame is not a JPEG or PNG image",
                        "2 the JPEG image is cut short",
                        "3 the frame header must be a whole number from 0, written as text, but is 'seven'",
                        "4 the camera id is over 256 bytes");
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(Timings::sourceOffset)
                .containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L);
        assertThat(read(TOPICS.masks())).hasSize(2);
    }

    @Test
    void numberingStartsAgainAfterTheLargestFrameNumber() throws IOException {
        send(TOPICS.frames(), "a", image(), "frame", String.valueOf(Long.MAX_VALUE - 1));
        send(TOPICS.frames(), "a", image());
        send(TOPICS.frames(), "a", image());
        assertThat(read(TOPICS.masks()))
                .map(mask -> HeaderCodec.read(mask.headers()).frame())
                .containsExactly(Long.MAX_VALUE - 1, Long.MAX_VALUE, 0L);
    }

    @Test
    void anOutputTooLargeForItsTopicIsCountedAndTheStreamGoesOn() throws IOException {
        limits.put(TOPICS.confidence(), Map.of("max.message.bytes", 1500L));
        send(TOPICS.frames(), "a", image());
        limits.put(TOPICS.masks(), Map.of("max.message.bytes", 1500L));
        send(TOPICS.frames(), "a", image());
        limits.clear();
        send(TOPICS.frames(), "a", image());
        assertThat(read(TOPICS.timings()))
                .map(record -> Json.read(record.value(), Timings.class).status() + " "
                        + HeaderCodec.text(record.headers(), Trace.EXTRAS))
                .containsExactly("SEGMENTED stats,trace", "REJECTED null", "SEGMENTED stats,confidence,trace");
        assertThat(read(TOPICS.rejects(), Reject.class))
                .singleElement()
                .matches(reject -> reject.reason().contains("saccade.masks")
                        && reject.reason().contains("max.message.bytes"));
        assertThat(losses.count(Losses.Cause.TOO_LARGE)).isEqualTo(2);
    }

    @Test
    void onlyALiveFrameWithASuccessorIsSkipped() throws IOException {
        newest.fetched(0, "a".getBytes(UTF_8), 4, true, false);
        send(TOPICS.frames(), "a", image(), "live", "true");
        send(TOPICS.frames(), "a", image());
        send(TOPICS.frames(), "a", image(), "live", "false");
        send(TOPICS.frames(), "slow", image(), "live", "true");
        send(TOPICS.frames(), "a", image(), "live", "true");
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(timings -> timings.status() + " " + timings.budget())
                .containsExactly("SKIPPED 50%", "SEGMENTED 50%", "SEGMENTED 50%", "SEGMENTED 500ms", "SEGMENTED 50%");
    }

    @Test
    void aRecordingHasACheckpointEveryTenSecondsAndALiveCameraEveryThirty() throws IOException {
        for (int frame = 0; frame < 8; frame++, nowMs += 5000) {
            send(TOPICS.frames(), "file", image());
            send(TOPICS.frames(), "live", image(), "live", "true");
        }
        assertThat(read("test-cameras-changelog").stream()
                        .filter(record -> record.value().length > 1000)
                        .collect(Collectors.groupingBy(TestRecord::key, Collectors.counting())))
                .isEqualTo(Map.of("file", 4L, "live", 2L));
    }

    @Test
    void stateGoesWithTheLastFrameOrAfterLongSilence() throws IOException {
        send(TOPICS.frames(), "ended", image());
        send(TOPICS.frames(), "ended", image(), "end", "true");
        send(TOPICS.frames(), "gone", image());
        nowMs += Duration.ofMinutes(61).toMillis();
        send(TOPICS.frames(), "here", image());
        driver.advanceWallClockTime(Duration.ofMinutes(2));
        assertThat(Stream.of("ended", "gone", "here").filter(camera -> stored(camera) != null))
                .containsExactly("here");
    }

    @Test
    void aNewRunOrUnreadableStateStartsAfresh() throws IOException {
        driver.<Bytes, byte[]>getKeyValueStore(Topics.STATE_STORE)
                .put(Bytes.wrap("a".getBytes(UTF_8)), new byte[] {9, 9});
        for (String run : List.of("one", "one", "two")) {
            send(TOPICS.frames(), "a", image(), "run", run);
        }
        assertThat(read(TOPICS.timings(), Timings.class))
                .map(timings -> timings.frame() + " " + (timings.samples() > 0))
                .containsExactly("0 false", "1 true", "0 false");
    }
}
