package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.video.VideoSources;
import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import dev.saccade.ros.ImageMessages;
import dev.saccade.ros.RosMessage;
import dev.saccade.ros.Rosbridge;
import dev.saccade.ros.RosbridgeSubscriber;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One image or video topic of a running robot, for as long as one connection to rosbridge lasts. */
public final class RosTopic implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(RosTopic.class);

    private final RosbridgeSubscriber bridge;
    private final RosCameras cameras;
    private @Nullable SourceException failure;
    private boolean warned;

    public RosTopic(Address address, Trust trust, String topic, CameraSpec camera, Duration timeout) {
        cameras = new RosCameras(name -> camera, this::warnOnce);
        VideoSources.loadLibraries();
        try {
            bridge = new RosbridgeSubscriber(address, trust, topic, timeout);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public SourceFrame next() {
        SourceFrame frame;
        while ((frame = cameras.poll()) == null) {
            if (failure != null) {
                throw failure;
            }
            try {
                Rosbridge.Received message = bridge.receive();
                RosMessage image = ImageMessages.readAnyType(message.cdr());
                if (RosCameras.isVideo(image)) {
                    bridge.keepEveryMessage();
                }
                cameras.add(message.topic(), image, null);
            } catch (IOException e) {
                // The frames that came before the failure are given first.
                failure = failure(e);
                cameras.finish();
            }
        }
        return frame;
    }

    private void warnOnce(String topic, String fault) {
        if (!warned) {
            LOG.warn("{}: {}", topic, fault);
        }
        warned = true;
    }

    private static SourceException failure(IOException error) {
        return new SourceException(String.valueOf(error.getMessage()), error);
    }

    @Override
    public void close() {
        cameras.close();
        bridge.close();
    }
}
