package dev.saccade.ingest.source;

import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import dev.saccade.ros.RosMessage;
import dev.saccade.ros.Rosbridge;
import java.io.IOException;
import java.time.Duration;

/** One image topic of a running robot, for as long as one connection to rosbridge lasts. */
final class RosTopic implements Source {
    private final Rosbridge bridge;
    private final RosFrames frames;

    RosTopic(Address address, Trust trust, String topic, CameraSpec camera, Duration timeout) {
        frames = new RosFrames(name -> camera);
        try {
            bridge = new Rosbridge(address, trust, timeout);
        } catch (IOException e) {
            throw failure(e);
        }
        try {
            bridge.subscribe(topic);
        } catch (IOException e) {
            bridge.close();
            throw failure(e);
        }
    }

    @Override
    public SourceFrame next() {
        try {
            while (true) {
                Rosbridge.Received message = bridge.receive();
                SourceFrame frame =
                        frames.toFrame(message.topic(), RosMessage.readImage(message.cdr()), VideoInput.wallClockNs());
                if (frame != null) {
                    return frame;
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static SourceException failure(IOException error) {
        return new SourceException(String.valueOf(error.getMessage()), error);
    }

    @Override
    public void close() {
        bridge.close();
    }
}
