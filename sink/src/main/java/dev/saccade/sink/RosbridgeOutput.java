package dev.saccade.sink;

import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import dev.saccade.ros.Rosbridge;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes results to a robot through rosbridge, on a thread of its own. A robot wants the newest mask, so while
 * the link is slow or down a camera's older results give way, and nothing else is held up.
 */
public final class RosbridgeOutput implements Output {
    private static final Logger LOG = LoggerFactory.getLogger(RosbridgeOutput.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Address address;
    private final Trust trust;
    private final RosResults ros = new RosResults();
    private final Thread thread = new Thread(this::run, "saccade-rosbridge");
    /** Guarded by this, as is {@link #closing}. */
    private final Map<String, List<RosResults.Outgoing>> waiting = new LinkedHashMap<>();

    private boolean closing;

    /** Starts connecting. */
    public RosbridgeOutput(Address address, Trust trust) {
        this.address = address;
        this.trust = trust;
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void accept(Result result) {
        List<RosResults.Outgoing> messages = ros.of(result);
        synchronized (this) {
            if (!messages.isEmpty()) {
                waiting.put(result.timings().camera(), messages);
                notifyAll();
            }
        }
    }

    /** Empty once closed and drained. */
    private synchronized List<RosResults.Outgoing> take() throws InterruptedException {
        while (waiting.isEmpty() && !closing) {
            wait();
        }
        return waiting.isEmpty()
                ? List.of()
                : Objects.requireNonNull(
                        waiting.remove(waiting.keySet().iterator().next()));
    }

    private void run() {
        try {
            for (boolean warned = false; ; Thread.sleep(PAUSE.toMillis())) {
                try (Rosbridge bridge = new Rosbridge(address, trust, TIMEOUT)) {
                    warned = false;
                    publishAll(bridge);
                    return;
                } catch (IOException e) {
                    if (!warned && !thread.isInterrupted()) {
                        LOG.warn("{}; trying again", e.getMessage());
                    }
                    warned = true;
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("stopped", e);
        }
    }

    /** A latched message lives only as long as its connection, so each connection sends the class names anew. */
    private void publishAll(Rosbridge bridge) throws IOException, InterruptedException {
        Map<String, List<String>> classesSent = new HashMap<>();
        for (List<RosResults.Outgoing> messages = take(); !messages.isEmpty(); messages = take()) {
            for (RosResults.Outgoing outgoing : messages) {
                if (outgoing.isNews(classesSent)) {
                    bridge.publish(outgoing.topic(), outgoing.message(), outgoing.latched());
                }
            }
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            closing = true;
            notifyAll();
        }
        try (ros) {
            thread.join(PAUSE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }
}
