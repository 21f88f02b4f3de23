package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.ros.ImageMessages;
import dev.saccade.ros.RecordedMessage;
import dev.saccade.ros.RecordingReader;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import javax.imageio.ImageIO;
import org.java_websocket.WebSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Video topics and Foxglove's types, recorded and live. */
class RosRecordingsTest extends RosRecordingsFixture {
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
    }

    @Test
    void theFramesAfterALostMessageAreMarkedAsDamaged() {
        try (Source source = open(recordings.resolve("topics.mcap"), JPEGS, "/lossy")) {
            // Frame 5 is lost, and the next key frame is 12.
            LongStream.range(0, FRAMES).filter(frame -> frame != 5).forEach(frame -> {
                SourceFrame image = source.next();
                assertThat(image.captureNs()).isEqualTo(FIRST_STAMP + frame * PERIOD_NS);
                assertThat(image.others().stream()
                                .anyMatch(other -> other.name().equals("damaged")))
                        .isEqualTo(frame > 5 && frame < 12);
            });
            assertThat(source.next()).isNull();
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
    private static final class Robot extends FakeRosbridge {
        private final Iterator<byte[]> messages;

        Robot(List<byte[]> messages) {
            this.messages = messages.iterator();
        }

        synchronized void sendNext() {
            if (messages.hasNext()) {
                broadcast(messages.next());
            }
        }

        @Override
        void onOperation(WebSocket client, JsonNode operation) {
            if (operation.path("op").asText().equals("subscribe")) {
                sendNext();
            }
        }
    }

    @Test
    void aLiveVideoTopicGivesEachPacketAsItComes() throws Exception {
        List<byte[]> messages = new ArrayList<>();
        for (RecordedMessage message : messagesInCdr()) {
            if (message.channel().topic().equals("/plain")) {
                messages.add(FakeRosbridge.published("/plain", message.data()));
            }
        }
        Robot robot = new Robot(messages);
        String address = robot.listen();
        List<SourceFrame> frames = new ArrayList<>();
        try (Source source = open(address, PACKETS, "/plain")) {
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

    @Test
    void recordingsFromTheFieldAreRead() {
        assertThat(read(Needs.shared("data/failing/compressed_video_h264.mcap"), JPEGS))
                .hasSize(20);
        assertThat(read(Needs.shared("data/ros/foxglove_json_compressed.mcap"), PACKETS))
                .hasSize(10)
                .allMatch(frame -> frame.camera().equals("image/compressed"));
    }
}
