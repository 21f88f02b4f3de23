package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.net.Trust;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Recordings that Python's mcap and rosbags write, and ways to read them. */
@Timeout(120)
abstract class RosRecordingsFixture {
    static final int FRAMES = 30;
    static final long FIRST_STAMP = 1_700_000_000_123_456_789L;
    static final long PERIOD_NS = 100_000_000;
    static final Sources.Selection PACKETS = new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.AUTO);
    static final Sources.Selection JPEGS = new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.JPEG);

    @TempDir
    static Path recordings;

    static String python;

    @TempDir
    Path folder;

    /** A frame that gets a mask; {@code jpeg} is a hash of its picture. */
    record Shown(long number, long stampNs, int jpeg) {}

    @BeforeAll
    static void writeRecordings() throws Exception {
        python = Needs.python("av, google.protobuf, mcap, rosbags");
        peer(
                "write",
                recordings,
                Needs.ROOT.resolve("lib/ros/src/main/resources/dev/saccade/ros/standard-types.properties"));
    }

    static String peer(Object... arguments) throws Exception {
        Path script = Needs.ROOT.resolve("app/src/test/python/ros_recordings_peer.py");
        return new String(
                Needs.run(Stream.concat(Stream.of(python, script), Stream.of(arguments))
                        .toArray()),
                UTF_8);
    }

    static Source open(Object name, Sources.Selection selection, String... topics) {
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

    static List<SourceFrame> read(Path path, Sources.Selection selection, String... topics) {
        List<SourceFrame> frames = new ArrayList<>();
        try (Source source = open(path, selection, topics)) {
            for (SourceFrame frame = source.next(); frame != null; frame = source.next()) {
                frames.add(frame);
            }
        }
        return frames;
    }

    static List<SourceFrame> topic(String topic, Sources.Selection selection) {
        return read(recordings.resolve("topics.mcap"), selection, topic);
    }

    /** Decodes packets as the processor does. Every selected frame must give a picture. */
    static List<Shown> shown(List<SourceFrame> frames) {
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

    static Shown shown(SourceFrame frame, byte[] jpeg) {
        assertThat(frame.frameId()).isEqualTo("optical");
        return new Shown(frame.number(), frame.captureNs(), Arrays.hashCode(jpeg));
    }

    /** What FFmpeg makes of the same stream in a plain file, from one frame on. */
    static List<Shown> expected(String clip, int first) {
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
}
