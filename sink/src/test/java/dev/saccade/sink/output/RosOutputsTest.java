package dev.saccade.sink.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ros.McapReader;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import dev.saccade.sink.output.RosConverter.TopicMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RosOutputsTest {
    private static final byte[] PNG = Results.png(8, 8, 1);

    private static List<TopicMessage> megabyte(String topic) {
        return List.of(new TopicMessage(
                topic, new RosMessage.CompressedImage(new RosHeader(0, ""), "jpeg", new byte[1_000_000])));
    }

    @Test
    void theQueueKeepsEachCamerasNewestAndCountsWhatItDropsForMemory() throws InterruptedException {
        LatestResultQueue queue = new LatestResultQueue(2_500_000);
        assertThat(queue.put("a", megabyte("a1"))).isZero();
        assertThat(queue.put("b", megabyte("b1"))).isZero();
        assertThat(queue.put("b", megabyte("b2"))).isZero();
        assertThat(queue.put("c", megabyte("c1"))).isOne();
        queue.close();
        assertThat(queue.take()).map(TopicMessage::topic).containsExactly("b2");
        assertThat(queue.take()).map(TopicMessage::topic).containsExactly("c1");
        assertThat(queue.take()).isEmpty();
    }

    @Test
    void camerasWithOneRosNameStayApartHoweverManyThereAre() {
        RosConverter converter = new RosConverter();
        List<String> topics = IntStream.range(0, 10_100)
                .mapToObj(i ->
                        "door" + Integer.toBinaryString(i).replace('0', '-').replace('1', '.'))
                .map(camera -> converter
                        .convert(Results.of(camera, "", 0, 0, false, null, PNG))
                        .get(0)
                        .topic())
                .toList();
        assertThat(topics)
                .startsWith("/saccade/door/mask", "/saccade/door_2/mask")
                .doesNotHaveDuplicates();
    }

    @Test
    void anMcapWithALargeIndexContinuesInAnotherFile(@TempDir Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        try (McapOutput output = new McapOutput(folder.resolve("out.mcap"), files::add, 4000)) {
            for (int frame = 0; frame < 60; frame++) {
                output.accept(Results.of("door", "", frame, frame, false, PNG, PNG));
                output.flush();
            }
        }
        assertThat(files).hasSizeBetween(2, 4).startsWith(folder.resolve("out.mcap"), folder.resolve("out-2.mcap"));
        int masks = 0;
        for (Path file : files) {
            try (McapReader reader = new McapReader(
                    Files.newInputStream(file), channel -> channel.topic().endsWith("/mask"))) {
                while (reader.next() != null) {
                    masks++;
                }
            }
        }
        assertThat(masks).isEqualTo(60);
    }
}
