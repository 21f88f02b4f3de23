package dev.saccade.ingest.source.ros;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RosCamerasTest {
    @Test
    void aLiveVideoTopicThatSendsNoKeyFrameIsReportedOnce() throws RosFormatException {
        List<String> faults = new ArrayList<>();
        byte[] slice = {0, 0, 0, 1, 0x41, (byte) 0x9A, 0x20};
        try (RosCameras cameras = new RosCameras(
                topic -> new CameraSpec("a", new FrameSelector(null, Long.MAX_VALUE), FrameFormat.AUTO),
                (topic, fault) -> faults.add(topic + ": " + fault))) {
            for (int i = 0; i < 3 * RosCameras.LIVE_MESSAGES_BEFORE_WARNING; i++) {
                cameras.add("/video", new RosMessage.CompressedVideo(new RosHeader(i, ""), "h264", slice), null);
            }
            assertThat(cameras.poll()).isNull();
        }
        assertThat(faults).singleElement().asString().contains("/video", "key frame", "still waiting");
    }
}
