package dev.saccade.ingest.source.video;

import static dev.saccade.ingest.source.video.PacketSourceTest.packets;
import static dev.saccade.ingest.source.video.Shown.decode;
import static dev.saccade.ingest.source.video.Shown.fates;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.rtsp.RtspCamera;
import dev.saccade.ingest.source.rtsp.RtspConnector;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Losses that RTP and MPEG-TS show, and joins that only look like losses. */
@Timeout(60)
class PacketLossesTest {
    private static final int FRAMES = 40;
    private static final int TS_BYTES = 188;
    private static final int FRAGMENT_BYTES = 300;

    @TempDir
    static Path folder;

    /** Key frames are 8 apart. */
    @BeforeAll
    static void makeClips() throws Exception {
        String input = "-f lavfi -i testsrc2=s=160x120:r=10 -t 4 -pix_fmt yuv420p -g 8 -bf 0 ";
        Clips.ffmpeg(folder, input + "-c:v libx264 -qp 15 -sc_threshold 0 H264.ts");
        Clips.ffmpeg(folder, input + "-c:v libx265 -x265-params log-level=none:qp=15:scenecut=0:open-gop=0 H265.ts");
        Clips.ffmpeg(folder, "-f lavfi -i sine -t 4 " + input + "-c:v libx264 -bf 2 sound.ts");
        Clips.ffmpeg(folder, input + "-c:v mpeg2video mpeg2.ts");
    }

    /** Each frame's RTP payloads: its small units as they are, and the others in fragments (RFC 6184 and RFC 7798). */
    private static List<List<byte[]>> payloads(VideoCodec codec) {
        return packets(folder.resolve(codec + ".ts")).stream()
                .map(frame -> Stream.of(new String(frame.image(), ISO_8859_1).split("\0?\0\0\1", -1))
                        .skip(1)
                        .flatMap(unit -> fragments(codec, unit.getBytes(ISO_8859_1)).stream())
                        .toList())
                .toList();
    }

    private static List<byte[]> fragments(VideoCodec codec, byte[] unit) {
        if (unit.length <= FRAGMENT_BYTES) {
            return List.of(unit);
        }
        List<byte[]> fragments = new ArrayList<>();
        int header = codec == VideoCodec.H264 ? 1 : 2;
        for (int at = header; at < unit.length; at += FRAGMENT_BYTES) {
            int ends = (at == header ? 0x80 : 0) | (at + FRAGMENT_BYTES >= unit.length ? 0x40 : 0);
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            out.writeBytes(
                    codec == VideoCodec.H264
                            ? new byte[] {(byte) ((unit[0] & 0x60) | 28), (byte) (ends | (unit[0] & 31))}
                            : new byte[] {49 << 1, unit[1], (byte) (ends | (unit[0] >> 1 & 63))});
            out.write(unit, at, Math.min(FRAGMENT_BYTES, unit.length - at));
            fragments.add(out.toByteArray());
        }
        return fragments;
    }

    /**
     * The fates of a camera's first 32 frames, when something happens to the last but one RTP packet of a frame.
     *
     * @param sequence that packet's number
     */
    private static String received(VideoCodec codec, String transport, String event, int frame, int sequence)
            throws Exception {
        List<List<byte[]>> frames = payloads(codec);
        int place = frames.stream().limit(frame + 1L).mapToInt(List::size).sum() - 2;
        List<byte[]> script = new ArrayList<>();
        for (int i = 0; i < frames.size(); i++) {
            for (int j = 0; j < frames.get(i).size(); j++) {
                boolean last = j == frames.get(i).size() - 1;
                script.add(RtspCamera.rtp(
                        sequence - place + script.size(),
                        450 * i,
                        last,
                        frames.get(i).get(j)));
            }
        }
        switch (event) {
            case "lost" -> script.remove(place);
            case "swapped" -> Collections.swap(script, place, place + 1);
            case "late" -> script.add(place + 2, script.get(place - 1));
            case "restarted" ->
                script.subList(place, script.size()).stream()
                        .map(ByteBuffer::wrap)
                        .forEach(packet -> packet.putShort(2, (short) (packet.getShort(2) - 2000)));
            default ->
                script.subList(place + 2 - frames.get(frame).size(), place + 2).clear();
        }
        try (RtspCamera camera = new RtspCamera(new byte[] {0, 0, 1, 1, 0, 0, 1, 1})) {
            camera.describesParameterSets = false;
            camera.encoding = codec.name();
            camera.script = script;
            Address address = Address.parse(camera.url("x"));
            try (Source source = new RtspConnector(
                            address, Clips.camera("door"), Trust.SYSTEM, Duration.ofSeconds(5), transport)
                    .connect(address.interpretations().get(0))) {
                return fates(decode(Stream.generate(source::next).limit(32).toList()));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "H265, tcp, lost, 0, 500, xxxxxxxx........................",
        "H265, udp, lost, 0, 500, xxxxxxxx........................",
        "H265, tcp, lost, 16, 65535, ................xxxxxxxx........",
        "H265, udp, lost, 19, 0, ...................ddddd........",
        "H265, tcp, frame lost, 19, 500, ..................dxxxx.........",
        "H265, tcp, swapped, 16, 65535, ................................",
        "H265, udp, swapped, 19, 65535, ................................",
        "H265, udp, lost, 0, 1, xxxxxxxx........................",
        "H265, udp, late, 19, 500, ................................",
        "H264, tcp, lost, 19, 65535, ...................ddddd........",
        "H264, udp, lost, 16, 500, ................dddddddd........",
        "H264, udp, frame lost, 19, 0, ..................ddddd........."
    })
    @Tag("slow")
    void aGapInRtpSequenceNumbersIsFound(
            VideoCodec codec, String transport, String event, int frame, int sequence, String expected)
            throws Exception {
        assertThat(received(codec, transport, event, frame, sequence)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tcp", "udp"})
    void sequenceNumbersThatJumpBackEndTheConnectionWithTheirCause(String transport) {
        assertThatThrownBy(() -> received(VideoCodec.H265, transport, "restarted", 19, 5000))
                .hasMessage("its RTP sequence numbers have jumped back");
    }

    @ParameterizedTest
    @ValueSource(strings = {"H264.ts", "H265.ts", "sound.ts", "mpeg2.ts"})
    void joinedFilesAndALocalPlaylistLoseNoFrame(String name) throws Exception {
        String part = Files.readString(folder.resolve(name), ISO_8859_1);
        Path joined = Files.writeString(folder.resolve("joined.ts"), part.repeat(3), ISO_8859_1);
        Path playlist = Files.writeString(
                folder.resolve("list.m3u8"),
                "#EXTM3U\n#EXT-X-TARGETDURATION:4\n" + ("#EXTINF:4,\n" + name + "\n").repeat(3) + "#EXT-X-ENDLIST\n");
        for (Path file : List.of(joined, playlist)) {
            List<SourceFrame> frames = packets(file);
            assertThat(frames.stream().map(SourceFrame::number).sorted())
                    .isEqualTo(LongStream.range(0, 3 * FRAMES).boxed().toList());
            if (frames.get(0).packet() != null) {
                assertThat(decode(frames)).allMatch(Shown::isWhole);
            }
            assertThat(DamagedVideoTest.fatesAsJpeg(file, 3 * FRAMES)).isEqualTo(".".repeat(3 * FRAMES));
        }
    }

    @ParameterizedTest
    @EnumSource(VideoCodec.class)
    void aFrameThatLacksATransportPacketKeepsItsNumber(VideoCodec codec) throws Exception {
        byte[] whole = Files.readAllBytes(folder.resolve(codec + ".ts"));
        // Where a packet of the video's id, 256, starts a frame.
        int[] starts = IntStream.iterate(0, at -> at < whole.length, at -> at + TS_BYTES)
                .filter(at -> whole[at + 1] == 0x41 && whole[at + 2] == 0)
                .toArray();
        for (int frame : new int[] {16, 19}) {
            int at = starts[frame] + 2 * TS_BYTES;
            byte[] rest = Arrays.copyOf(whole, whole.length - TS_BYTES);
            System.arraycopy(whole, at + TS_BYTES, rest, at, rest.length - at);
            Path file = Files.write(folder.resolve("holed.ts"), rest);
            List<SourceFrame> frames = DamagedVideoTest.packetsBeforeFailure(file, "cut short or damaged");
            String expected = ".".repeat(frame)
                    + (codec == VideoCodec.H265 && frame == 16 ? "x" : "d").repeat(24 - frame)
                    + ".".repeat(16);
            assertThat(fates(decode(frames))).isEqualTo(expected);
            assertThat(DamagedVideoTest.fatesAsJpeg(file, FRAMES)).isEqualTo(expected + "!");
        }
    }
}
