package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;

/** Which frames get masks, and what a camera carries between them. */
class SegmentationTopologyTest extends TopologyFixture {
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
    void onlyALiveFrameWithASuccessorIsSkipped() throws IOException {
        newest.fetched(0, "a".getBytes(UTF_8), "", 4, true, false);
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

    @Test
    void onlyAHintWhoseMaskHasBeenSeenOvertakesEarlierFrames() {
        Headers seen = new RecordHeaders().add(HintRecord.MASK_SEEN, new byte[0]);
        assertThat(List.of(
                        timestampAtNine(TOPICS.hints(), seen),
                        timestampAtNine(TOPICS.hints(), new RecordHeaders()),
                        timestampAtNine(TOPICS.frames(), seen)))
                .containsExactly(0L, 9L, 9L);
    }

    private static long timestampAtNine(String topic, Headers headers) {
        return SegmentationTopology.timestampOf(
                new ConsumerRecord<>(
                        topic, 0, 0, 9, TimestampType.LOG_APPEND_TIME, 0, 0, "", "", headers, Optional.empty()),
                TOPICS);
    }
}
