package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class McapTest {
    private static final RosHeader HEADER = new RosHeader(1_700_000_000_123_456_789L, "optical");
    private static final MessageTimes TIMES = new MessageTimes(7, 5);

    private static RosMessage.Image image(int index) {
        byte[] pixels = new byte[35];
        new Random(index).nextBytes(pixels);
        return new RosMessage.Image(HEADER, 5, 7, "mono8", false, 7, pixels);
    }

    private static byte[] recording() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (McapWriter writer = new McapWriter(file)) {
            writer.write("/labels", new RosMessage.LabelInfo(HEADER, List.of("sky", "road")), true, TIMES);
            for (int i = 0; i < 6; i++) {
                writer.write("/image", image(i), false, TIMES);
                writer.finishChunk();
            }
        }
        return file.toByteArray();
    }

    private static void read(byte[] file, List<RosMessage> into) throws IOException {
        try (McapReader reader = new McapReader(new ByteArrayInputStream(file), ImageMessages::canRead)) {
            for (RecordedMessage message = reader.next(); message != null; message = reader.next()) {
                into.add(ImageMessages.read(message.channel(), message.data()));
            }
        }
    }

    @Test
    void messagesReadBackAsWritten() throws IOException {
        List<RosMessage> messages = new ArrayList<>();
        read(recording(), messages);
        assertThat(messages)
                .usingRecursiveComparison()
                .isEqualTo(IntStream.range(0, 6).mapToObj(McapTest::image).toList());
    }

    @Property(tries = 200, seed = "14")
    void aCutFileGivesItsFirstMessagesAndThenAnError(@ForAll long seed) throws IOException {
        byte[] whole = recording();
        List<RosMessage> messages = new ArrayList<>();
        assertThatThrownBy(() -> read(Arrays.copyOf(whole, new Random(seed).nextInt(whole.length - 8)), messages))
                .isInstanceOf(IOException.class);
        assertThat(messages)
                .usingRecursiveComparison()
                .isEqualTo(IntStream.range(0, messages.size())
                        .mapToObj(McapTest::image)
                        .toList());
    }

    @Property(tries = 2000, seed = "15")
    void noDamageCausesACrashAHangOrAHugeAllocation(@ForAll long seed) throws IOException {
        byte[] file = damage(recording(), seed);
        long before = allocated();
        List<RosMessage> messages = new ArrayList<>();
        try {
            read(file, messages);
        } catch (IOException refused) {
            assertThat(refused.getMessage()).isNotBlank();
        }
        assertThat(allocated() - before).isLessThan(16 << 20);
    }

    private static int sizeOf(RosMessage message) {
        return message instanceof RosMessage.CompressedVideo video
                ? video.data().length
                        + video.format().length()
                        + video.header().frameId().length()
                : ((RosMessage.Writable) message).toCdr().length;
    }

    @Property(tries = 2000, seed = "16")
    void damagedCdrIsRefusedOrFitsItsBytes(@ForAll long seed) {
        byte[] cdr = damage(image(0).toCdr(), seed);
        try {
            assertThat(sizeOf(ImageMessages.readAnyType(cdr))).isLessThan(3 * cdr.length);
        } catch (RosFormatException refused) {
            assertThat(refused.getMessage()).isNotBlank();
        }
    }

    @Property(tries = 1000, seed = "17")
    void damagedJsonAndProtobufAreRefusedOrFitTheirBytes(@ForAll long seed) {
        Map<String, byte[]> messages = Map.of(
                "json",
                "{\"timestamp\":{\"sec\":1,\"nsec\":2},\"data\":\"AQID\",\"format\":\"h264\"}".getBytes(UTF_8),
                "protobuf",
                HexFormat.of().parseHex("0a0408011002" + "1a03010203" + "220468323634"));
        messages.forEach((encoding, message) -> {
            Channel channel =
                    new Channel("/video", new Schema("foxglove.CompressedVideo", "", new byte[0]), encoding, Map.of());
            try {
                assertThat(sizeOf(ImageMessages.read(channel, damage(message, seed))))
                        .isLessThan(100);
            } catch (RosFormatException refused) {
                assertThat(refused.getMessage()).isNotBlank().hasLineCount(1);
            }
        });
    }

    @Test
    void bigEndianCdrAndCompressedImagesAreToldFromTheBytes() throws IOException {
        byte[] cdr = HexFormat.of()
                .parseHex("00000000" + "00000002" + "00000003" + "0000000261000000" + "00000004706e6700"
                        + "000000020102");
        assertThat(ImageMessages.readAnyType(cdr))
                .usingRecursiveComparison()
                .isEqualTo(
                        new RosMessage.CompressedImage(new RosHeader(2_000_000_003L, "a"), "png", new byte[] {1, 2}));
    }

    /** The two types differ only in the order of height and width, and 6x4 pixels of NV12 fill six rows of six. */
    @Test
    void planarYuvIsToldFromTheBytesInRosAndFoxgloveMessages() throws IOException {
        for (String size : List.of("0000000400000006", "0000000600000004")) {
            byte[] cdr = HexFormat.of()
                    .parseHex("00000000" + "00000002" + "00000003" + "0000000261000000" + size
                            + "000000056e76313200000000" + "00000006" + "00000024" + "80".repeat(36));
            assertThat(ImageMessages.readAnyType(cdr))
                    .extracting("width", "height")
                    .containsExactly(6, 4);
        }
    }

    /** Runs of 0x7F and 0xFF make lengths that are huge, or negative. */
    private static byte[] damage(byte[] bytes, long seed) {
        Random random = new Random(seed);
        int at = random.nextInt(bytes.length);
        Arrays.fill(bytes, at, Math.min(bytes.length, at + 1 + random.nextInt(4)), (byte)
                List.of(0x7F, 0xFF, 0, 5, random.nextInt())
                        .get(random.nextInt(5))
                        .intValue());
        return bytes;
    }

    private static long allocated() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }
}
