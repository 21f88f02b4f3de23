package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.Sources;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.net.Trust;
import dev.saccade.ros.ImageMessages;
import dev.saccade.ros.McapMerger;
import dev.saccade.ros.RecordedMessage;
import dev.saccade.ros.RecordingReader;
import dev.saccade.sink.output.McapMergedFile;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.bytedeco.opencv.opencv_core.Mat;
import org.java_websocket.WebSocket;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Video topics, Foxglove's types, SQLite recordings and the merged file, against Python's mcap and rosbags. */
@Timeout(120)
class RosRecordingsTest {
    private static final int FRAMES = 30;
    private static final long FIRST_STAMP = 1_700_000_000_123_456_789L;
    private static final long PERIOD_NS = 100_000_000;
    private static final Sources.Selection PACKETS = new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.AUTO);
    private static final Sources.Selection JPEGS = new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.JPEG);

    @TempDir
    static Path recordings;

    private static String python;

    @TempDir
    Path folder;

    /** A frame that gets a mask; {@code jpeg} is a hash of its picture. */
    private record Shown(long number, long stampNs, int jpeg) {}

    @BeforeAll
    static void writeRecordings() throws Exception {
        python = Needs.python("av, google.protobuf, mcap, rosbags");
        peer(
                "write",
                recordings,
                Needs.ROOT.resolve("ros/src/main/resources/dev/saccade/ros/standard-types.properties"));
    }

    private static String peer(Object... arguments) throws Exception {
        Path script = Needs.ROOT.resolve("cli/src/test/python/ros_recordings_peer.py");
        return new String(
                Needs.run(Stream.concat(Stream.of(python, script), Stream.of(arguments))
                        .toArray()),
                UTF_8);
    }

    private static Source open(Object name, Sources.Selection selection, String... topics) {
        return new Sources(
                        List.of(),
                        List.of(topics),
                        false,
                        selection,
                        Duration.ofSeconds(20),
                        "tcp",
                        Trust.SYSTEM,
                        false)
                .open(List.of(name.toString()))
                .get(0);
    }

    private static List<SourceFrame> read(Path path, Sources.Selection selection, String... topics) {
        List<SourceFrame> frames = new ArrayList<>();
        try (Source source = open(path, selection, topics)) {
            for (SourceFrame frame = source.next(); frame != null; frame = source.next()) {
                frames.add(frame);
            }
        }
        return frames;
    }

    private static List<SourceFrame> topic(String topic, Sources.Selection selection) {
        return read(recordings.resolve("topics.mcap"), selection, topic);
    }

    /** Decodes packets as the processor does. Every selected frame must give a picture. */
    private static List<Shown> shown(List<SourceFrame> frames) {
        if (frames.get(0).packet() == null) {
            return frames.stream().map(frame -> shown(frame, frame.image())).toList();
        }
        List<Decoded> results = new ArrayList<>();
        List<Shown> shown = new ArrayList<>();
        try (StreamDecoder decoder = new StreamDecoder();
                PictureScaler scaler = new PictureScaler();
                Mat pixels = new Mat()) {
            for (int id = 0; id < frames.size(); id++) {
                results.addAll(decoder.decode(id, frames.get(id).packet()));
            }
            results.addAll(decoder.drain());
            for (Decoded result : results) {
                SourceFrame frame = frames.get((int) result.id());
                if (frame.isSelected()) {
                    assertThat(result).isInstanceOf(Decoded.Success.class);
                    scaler.toBgr(((Decoded.Success) result).picture(), 64, 96, pixels);
                    shown.add(shown(frame, ImageCodec.encodeJpeg(pixels)));
                }
                result.close();
            }
        }
        return shown;
    }

    private static Shown shown(SourceFrame frame, byte[] jpeg) {
        assertThat(frame.frameId()).isEqualTo("optical");
        return new Shown(frame.number(), frame.captureNs(), Arrays.hashCode(jpeg));
    }

    /** What FFmpeg makes of the same stream in a plain file, from one frame on. */
    private static List<Shown> expected(String clip, int first) {
        List<SourceFrame> images = read(recordings.resolve(clip), JPEGS);
        assertThat(images).hasSize(FRAMES);
        return images.stream()
                .skip(first)
                .map(frame -> new Shown(
                        frame.number() - first,
                        FIRST_STAMP + frame.number() * PERIOD_NS,
                        Arrays.hashCode(frame.image())))
                .toList();
    }

    /** The clips have B-frames and open groups of pictures. The late topics start between two key frames. */
    @ParameterizedTest
    @CsvSource({
        "/h264/cdr, clip.h264, 0",
        "/h264/json, clip.h264, 0",
        "/h264/protobuf, clip.h264, 0",
        "/h264/packet, clip.h264, 0",
        "/h264/image, clip.h264, 0",
        "/h265/packet, clip.h265, 0",
        "/h265/misnamed, clip.h265, 0",
        "/h264/late, clip.h264, 12",
        "/h265/late, clip.h265, 12"
    })
    void aVideoTopicGivesEachPictureUnderItsOwnStamp(String topic, String clip, int first) {
        List<SourceFrame> packets = topic(topic, PACKETS);
        List<SourceFrame> jpegs = topic(topic, JPEGS);
        assertThat(packets).allMatch(frame -> frame.packet() != null);
        assertThat(jpegs).allMatch(frame -> frame.packet() == null);
        assertThat(shown(packets)).isEqualTo(shown(jpegs)).isEqualTo(expected(clip, first));
    }

    @ParameterizedTest
    @CsvSource({"/h264/cdr, clip.h264, AUTO", "/h265/packet, clip.h265, AUTO", "/h264/cdr, clip.h264, JPEG"})
    void theRateAndTheLimitSelectInDisplayOrder(String topic, String clip, FrameFormat format) {
        List<SourceFrame> frames = topic(topic, new Sources.Selection(2.0, 4, format));
        List<Shown> all = expected(clip, 0);
        assertThat(shown(frames)).containsExactly(all.get(0), all.get(5), all.get(10), all.get(15));
        assertThat(frames).hasSizeLessThan(16);
    }

    @Test
    void aTopicThatStopsEarlyIsNotHeldBackUntilTheRecordingEnds() {
        List<String> cameras = read(recordings.resolve("topics.mcap"), PACKETS, "/short", "/plain").stream()
                .map(SourceFrame::camera)
                .toList();
        assertThat(cameras).filteredOn("short"::equals).hasSize(5);
        assertThat(cameras).last().isEqualTo("plain");
    }

    @Test
    void videoThatCannotBeDecodedIsExplained() {
        assertThatThrownBy(() -> topic("/av1", PACKETS)).hasMessageContainingAll("'av1'", "H.264 or H.265");
        assertThatThrownBy(() -> topic("/keyless", PACKETS)).hasMessageContainingAll("none of its 8", "key frame");
        try (Source source = open(recordings.resolve("topics.mcap"), JPEGS, "/lossy")) {
            // Frame 5 is lost, and the next key frame is 12.
            LongStream.range(0, FRAMES)
                    .filter(frame -> frame < 5 || frame >= 12)
                    .forEach(frame -> assertThat(source.next().captureNs()).isEqualTo(FIRST_STAMP + frame * PERIOD_NS));
            assertThatThrownBy(source::next).hasMessageContainingAll("/lossy", "a packet is missing");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "raw/cdr",
                "raw/json",
                "raw/protobuf",
                "still/cdr",
                "still/json",
                "still/protobuf",
                "still/packet"
            })
    void stillImagesAreReadInEveryEncoding(String topic) throws IOException {
        List<SourceFrame> frames = topic(topic, PACKETS);
        assertThat(frames).map(frame -> frame.frameId() + frame.captureNs()).containsExactly("optical" + FIRST_STAMP);
        BufferedImage image =
                ImageIO.read(new ByteArrayInputStream(frames.get(0).image()));
        assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(64, 96);
        // The picture has 208, 40, 0 there, less what JPEG loses.
        int[] pixel = image.getRaster().getPixel(52, 20, (int[]) null);
        assertThat(Math.abs(pixel[0] - 208) + Math.abs(pixel[1] - 40) + pixel[2])
                .isLessThan(40);
    }

    private static List<RecordedMessage> messagesInCdr() throws IOException {
        List<RecordedMessage> messages = new ArrayList<>();
        try (RecordingReader reader = RecordingReader.open(
                recordings.resolve("topics.mcap"), channel -> channel.encoding().equals("cdr"))) {
            for (RecordedMessage message = reader.next(); message != null; message = reader.next()) {
                messages.add(message);
            }
        }
        return messages;
    }

    @Test
    void aLiveMessagesTypeIsToldFromItsBytes() throws IOException {
        assertThat(messagesInCdr())
                .isNotEmpty()
                .allSatisfy(message -> assertThat(ImageMessages.readAnyType(message.data()))
                        .as(message.channel().topic())
                        .usingRecursiveComparison()
                        .withStrictTypeChecking()
                        .isEqualTo(ImageMessages.read(message.channel(), message.data())));
    }

    /** Answers a subscription with one message, and sends each further one when it is told to. */
    private static final class Robot extends WebSocketServer {
        private final CountDownLatch listening = new CountDownLatch(1);
        private final Iterator<byte[]> messages;

        Robot(List<byte[]> messages) {
            super(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
            this.messages = messages.iterator();
        }

        synchronized void sendNext() {
            if (messages.hasNext()) {
                broadcast(messages.next());
            }
        }

        @Override
        public void onMessage(WebSocket client, String text) {
            if (text.contains("\"subscribe\"")) {
                sendNext();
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

    @Test
    void aLiveVideoTopicGivesEachPacketAsItComes() throws Exception {
        List<byte[]> messages = new ArrayList<>();
        for (RecordedMessage message : messagesInCdr()) {
            if (message.channel().topic().equals("/plain")) {
                messages.add(new CBORMapper()
                        .writeValueAsBytes(
                                Map.of("op", "publish", "topic", "/plain", "msg", Map.of("bytes", message.data()))));
            }
        }
        Robot robot = new Robot(messages);
        robot.start();
        robot.listening.await();
        List<SourceFrame> frames = new ArrayList<>();
        try (Source source = open("ws://127.0.0.1:" + robot.getPort(), PACKETS, "/plain")) {
            while (frames.size() < FRAMES) {
                frames.add(source.next());
                robot.sendNext();
            }
        } finally {
            robot.stop();
        }
        assertThat(frames).allMatch(frame -> frame.packet() != null);
        assertThat(shown(frames)).isEqualTo(shown(topic("/plain", JPEGS)));
    }

    private static List<String> listing(Path folder) throws IOException {
        List<String> files =
                new ArrayList<>(List.of(Files.getLastModifiedTime(folder).toString()));
        for (Path file : Street.listed(folder, "")) {
            files.add(file + " " + Arrays.hashCode(Files.readAllBytes(file)));
        }
        return files;
    }

    @ParameterizedTest
    @ValueSource(strings = {"bag", "split", "killed", "by-file", "by-message"})
    void sqliteRecordingsAreReadAndLeftAsTheyWere(String name) throws IOException {
        Path bag = recordings.resolve(name);
        List<String> before = listing(bag);
        assertThat(shown(read(bag, PACKETS))).isEqualTo(expected("clip.h264", 0));
        assertThat(listing(bag)).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aSqliteFileIsReadUnderAnyNameAndWhileAnotherProgramHasLockedIt() throws Exception {
        Path file = Files.copy(recordings.resolve("bag/bag.db3"), folder.resolve("bag.db3"));
        try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN EXCLUSIVE");
            assertThat(read(file, PACKETS)).hasSize(FRAMES);
        }
        assertThat(read(Files.move(file, folder.resolve("50% of #1 & more.DB3")), PACKETS))
                .hasSize(FRAMES);
    }

    @Test
    void aFoldersMetadataSaysWhichOfItsFilesAreTheRecording() throws IOException {
        for (String name : List.of("bag/bag.db3", "bag/metadata.yaml", "robot.mcap")) {
            Files.copy(recordings.resolve(name), folder.resolve(Path.of(name).getFileName()));
        }
        Files.copy(recordings.resolve("by-file/by-file.db3.zstd"), folder.resolve("bag.db3.zstd"));
        assertThat(Sources.rosRecordingFiles(folder.toString())).containsExactly(folder.resolve("bag.db3"));
    }

    @Test
    void aMergedFileBesideItsSourceIsNotPartOfTheRecording() throws IOException {
        Path source = Files.copy(recordings.resolve("robot.mcap"), folder.resolve("robot.mcap"));
        Path merged = merge(source, "all.mcap").file();
        assertThat(Sources.rosRecordingFiles(folder.toString())).containsExactly(source);
        Files.delete(source);
        assertThat(Sources.rosRecordingFiles(folder.toString())).containsExactly(merged);
    }

    @Test
    void aRecordingInACamerasFileNeedsItsTopicAndCanBeMerged() throws Exception {
        Path source = Files.copy(recordings.resolve("robot.mcap"), folder.resolve("robot.mcap"));
        String camera = "cameras:\n  - id: front\n    source: robot.mcap\n";
        Path site = Files.writeString(folder.resolve("cameras.yaml"), camera);
        Path merged = folder.resolve("all.mcap");
        Object[] command = {
            "run",
            "--cameras",
            site,
            "--merged-mcap",
            merged,
            "--out",
            folder.resolve("out"),
            "--no-viewer",
            "--bootstrap",
            Cluster.bootstrap(),
            "--prefix",
            "recorded-site",
            "--partitions",
            1
        };
        assertThat(Cli.run(command).err()).contains("line 3", "needs a `topic`");
        Files.writeString(site, camera + "    topic: /video\n");
        Cli.run(command).succeeded();
        assertThat(peer("check_mcap", source, merged)).contains("2 topics are whole");
        assertThat(read(merged, PACKETS, "/saccade/front/mask")).hasSize(FRAMES);
    }

    @Test
    void aSqliteFileThatIsCutShortGivesItsGoodFramesAndThenAnError() throws IOException {
        byte[] whole = Files.readAllBytes(recordings.resolve("bag/bag.db3"));
        Path cut = Files.write(folder.resolve("cut.db3"), Arrays.copyOf(whole, whole.length - 4096));
        List<SourceFrame> good = new ArrayList<>();
        assertThatThrownBy(() -> Street.read(cut, good)).hasMessageContaining("cut short");
        assertThat(good).hasSizeBetween(1, FRAMES - 1);
        assertThat(merge(cut, "merged.mcap").report().faults())
                .singleElement()
                .asString()
                .contains("cut short");
    }

    private McapMergedFile.Written merge(Path source, String name, Path... results) throws IOException {
        return new McapMergedFile(folder.resolve(name), List.of(Sources.rosRecordingFiles(source.toString())))
                .write(List.of(results), () -> false);
    }

    @Test
    void theMergedFileHoldsAllOfItsSource() throws Exception {
        Path mcap = recordings.resolve("topics.mcap");
        assertThat(peer("check_mcap", mcap, merge(mcap, "a.mcap").file())).contains("22 topics are whole");
        Path split = merge(recordings.resolve("split"), "b.mcap").file();
        assertThat(peer("check_bag", recordings.resolve("bag"), split)).contains("60 messages are whole");
    }

    @Test
    void theTypesThatAnOldRecordingOnlyNamesAreDefinedAsRosDefinesThem() throws Exception {
        McapMergedFile.Written written = merge(recordings.resolve("types"), "types.mcap");
        assertThat(written.report()).isEqualTo(new McapMerger.Report(List.of(), Set.of("acme/msg/Wheel")));
        assertThat(peer("check_types", written.file())).startsWith("1 type is undefined");
    }

    @Test
    void aMergeThatIsStoppedLeavesNoFile() {
        McapMergedFile merged =
                new McapMergedFile(folder.resolve("all.mcap"), List.of(List.of(recordings.resolve("robot.mcap"))));
        assertThatThrownBy(() -> merged.write(List.of(), () -> true)).isInstanceOf(InterruptedIOException.class);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void runMergesResultsAtTheirFramesTimesAndOverwritesNothing() throws Exception {
        Path source = Files.copy(recordings.resolve("robot.mcap"), folder.resolve("robot.mcap"));
        Cli run = Cli.run(
                        "run",
                        source,
                        "--merged-mcap",
                        source,
                        "--out",
                        folder.resolve("out"),
                        "--no-files",
                        "--no-viewer")
                .succeeded();
        Path merged = folder.resolve("robot-2.mcap");
        assertThat(run.out()).contains("30 segmented", merged.toString());
        assertThat(source).hasSameBinaryContentAs(recordings.resolve("robot.mcap"));
        assertThat(peer("check_mcap", source, merged)).contains("2 topics are whole");
        assertThat(peer("check_times", merged)).contains("30 results");

        // As a source, its results are neither segmented nor mixed with new ones.
        assertThat(read(merged, PACKETS)).map(SourceFrame::camera).containsOnly("video");
        Path again =
                merge(merged, "again.mcap", folder.resolve("out/saccade.mcap")).file();
        for (String topic : List.of("/saccade/video/mask", "/previous/saccade/video/mask")) {
            assertThat(read(again, PACKETS, topic)).hasSize(FRAMES);
        }
    }

    @Test
    void mergingNeedsARecording() {
        Cli run = Cli.run("run", "--merged-mcap", folder.resolve("all.mcap"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("needs a ROS recording");
    }

    @Test
    void recordingsFromTheFieldAreRead() {
        assertThat(read(Needs.shared("data/failing/compressed_video_h264.mcap"), JPEGS))
                .hasSize(20);
        assertThat(read(Needs.shared("data/ros/foxglove_json_compressed.mcap"), PACKETS))
                .hasSize(10)
                .allMatch(frame -> frame.camera().equals("image/compressed"));
    }
}
