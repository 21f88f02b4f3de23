package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.saccade.ingest.source.Source;
import dev.saccade.ros.RecordedMessage;
import dev.saccade.ros.RecordingReader;
import java.io.IOException;
import java.nio.file.Path;
import org.java_websocket.WebSocket;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each recording holds one picture in two encodings. */
@Timeout(60)
class RosEncodingsTest {
    @ParameterizedTest
    @CsvSource({"bayer_compressed.mcap, /png, /raw", "nv12_nv21.mcap, /nv21, /nv12"})
    void aLiveTopicGivesTheSameFrameAsItsRecordedTwin(String name, String topic, String twin) throws Exception {
        Path recording = Needs.shared("data/failing/" + name);
        byte[] cdr = firstMessage(recording, topic);
        FakeRosbridge server = new FakeRosbridge() {
            @Override
            void onOperation(WebSocket client, JsonNode operation) throws IOException {
                if (operation.path("op").asText().equals("subscribe")) {
                    client.send(published(topic, cdr));
                }
            }
        };
        try (Source live = RosRecordingsFixture.open(server.listen(), RosRecordingsFixture.JPEGS, topic);
                Source recorded = RosRecordingsFixture.open(recording, RosRecordingsFixture.JPEGS, twin)) {
            assertThat(live.next().image()).isEqualTo(recorded.next().image());
        } finally {
            server.stop();
        }
    }

    private static byte[] firstMessage(Path recording, String topic) throws IOException {
        try (RecordingReader reader =
                RecordingReader.open(recording, channel -> channel.topic().equals(topic))) {
            RecordedMessage message = reader.next();
            return message.data();
        }
    }
}
