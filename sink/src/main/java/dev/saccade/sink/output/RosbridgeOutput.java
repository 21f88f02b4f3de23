package dev.saccade.sink.output;

import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import dev.saccade.ros.RosbridgePublisher;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes results to a robot through rosbridge, on a thread of its own. A robot wants the newest mask, so while
 * the link or the server is slow or down a camera's newer result replaces its older one, and the other outputs are not delayed.
 */
public final class RosbridgeOutput implements Output {
    private static final Logger LOG = LoggerFactory.getLogger(RosbridgeOutput.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final long MAX_QUEUED_BYTES = 64 << 20;
    /** Both ends remember every topic of a connection, so after this many a new connection is made. */
    private static final int MAX_TOPICS_PER_CONNECTION = 40_000;

    /** No server is set to take less, so there is no use in smaller fragments. */
    private static final int MIN_MESSAGE_BYTES = 10_000;

    private final Address address;
    private final Trust trust;
    private final RosConverter converter = new RosConverter();
    private final Thread thread = new Thread(this::run, "saccade-rosbridge");
    private final LatestResultQueue queue = new LatestResultQueue(MAX_QUEUED_BYTES);
    private long dropped;
    private volatile boolean connected;

    /** Starts connecting. */
    public RosbridgeOutput(Address address, Trust trust) {
        this.address = address;
        this.trust = trust;
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void accept(Result result) {
        List<RosConverter.TopicMessage> messages = converter.convert(result);
        int droppedNow = messages.isEmpty() ? 0 : queue.put(result.timings().camera(), messages);
        if (dropped == 0 && droppedNow > 0) {
            LOG.warn(
                    "rosbridge is not keeping up: over {} MB of results are waiting, so the oldest are not sent to it",
                    MAX_QUEUED_BYTES >> 20);
        }
        dropped += droppedNow;
    }

    @Override
    public boolean needsEveryImage() {
        return true;
    }

    private void run() {
        int maxMessageBytes = RosbridgePublisher.DEFAULT_MAX_MESSAGE_BYTES;
        try {
            for (boolean warned = false; ; Thread.sleep(RETRY_DELAY.toMillis())) {
                try (RosbridgePublisher bridge = new RosbridgePublisher(address, trust, maxMessageBytes, TIMEOUT)) {
                    warned = false;
                    connected = true;
                    if (!bridge.isAcknowledging()) {
                        LOG.warn(
                                "rosbridge does not echo {}*, so results may queue in it and arrive late; allow that in its topics_glob",
                                RosbridgePublisher.ACK_TOPIC_PREFIX);
                    }
                    if (publishAll(bridge)) {
                        return;
                    }
                } catch (RosbridgePublisher.MessageTooLargeException e) {
                    maxMessageBytes = Math.max(MIN_MESSAGE_BYTES, maxMessageBytes / 10);
                    LOG.warn("{}; sending smaller fragments from now on", e.getMessage());
                } catch (IOException e) {
                    if (!warned && !thread.isInterrupted()) {
                        LOG.warn("{}; trying again", e.getMessage());
                    }
                    warned = true;
                }
                connected = false;
            }
        } catch (InterruptedException e) {
            LOG.debug("stopped", e);
        }
    }

    /**
     * Returns true when the queue is closed and empty, and false when the connection has too many topics. A latched
     * message lasts only as long as its connection, so each connection sends the class names again.
     */
    private boolean publishAll(RosbridgePublisher bridge) throws IOException, InterruptedException {
        Map<String, List<String>> classesSent = new HashMap<>();
        Set<String> topics = new HashSet<>();
        while (topics.size() < MAX_TOPICS_PER_CONNECTION) {
            // A result is taken only when it can be sent, so that until then a newer one can replace it.
            queue.awaitResult();
            bridge.awaitCapacity();
            List<RosConverter.TopicMessage> messages = queue.take();
            if (messages.isEmpty()) {
                bridge.flush();
                return true;
            }
            for (RosConverter.TopicMessage outgoing : messages) {
                topics.add(outgoing.topic());
                if (outgoing.needsSending(classesSent)) {
                    bridge.publish(outgoing.topic(), outgoing.message(), outgoing.latched());
                }
            }
            bridge.requestAck();
        }
        bridge.flush();
        return false;
    }

    @Override
    public void close() {
        queue.close();
        converter.close();
        if (dropped > 0) {
            LOG.warn("{} results were not sent to rosbridge, because its queue was full", dropped);
        }
        try {
            thread.join((connected ? TIMEOUT : RETRY_DELAY).toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }
}
