package dev.saccade.ros;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.saccade.net.Trust;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RosbridgeTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_BYTES = RosbridgePublisher.DEFAULT_MAX_MESSAGE_BYTES;
    private static final long SECOND_NS = 1_000_000_000;

    private final AtomicLong clockNs = new AtomicLong();
    private FakeRosbridge server;

    @BeforeEach
    void start() throws InterruptedException {
        server = new FakeRosbridge(FakeRosbridge.MAX_MESSAGE_SIZE);
    }

    @AfterEach
    void stop() throws InterruptedException {
        server.close();
    }

    private RosbridgePublisher publisher() throws IOException {
        return new RosbridgePublisher(server.address(), Trust.SYSTEM, MAX_BYTES, TIMEOUT, clockNs::get);
    }

    private RosbridgeSubscriber subscriber() throws IOException {
        return new RosbridgeSubscriber(server.address(), Trust.SYSTEM, "/image", TIMEOUT, clockNs::get);
    }

    private static RosMessage.Image mask(int width, int height) {
        byte[] pixels = new byte[width * height];
        new Random(1).nextBytes(pixels);
        return new RosMessage.Image(new RosHeader(1, "caméra \"📷\""), height, width, "mono8", false, width, pixels);
    }

    @Test
    void a4kMaskArrivesWholeAndTheConnectionGoesOn() throws Exception {
        RosMessage.Image mask = mask(3840, 2160);
        try (RosbridgePublisher publisher = publisher()) {
            publisher.publish("/large", mask, false);
            publisher.publish("/small", mask(4, 4), false);
            publisher.requestAck();
            publisher.flush();
        }
        assertThat(server.published).map(node -> node.path("topic").asText()).containsExactly("/large", "/small");
        JsonNode message = server.published.remove().path("msg");
        assertThat(Arrays.mismatch(message.path("data").binaryValue(), mask.data()))
                .isEqualTo(-1);
        assertThat(message.at("/header/frame_id").asText())
                .isEqualTo(mask.header().frameId());
    }

    @Test
    void aServerWithALowerLimitIsExplainedAndTakesSmallerFragments() throws Exception {
        try (FakeRosbridge strict = new FakeRosbridge(1000);
                RosbridgePublisher publisher =
                        new RosbridgePublisher(strict.address(), Trust.SYSTEM, MAX_BYTES, TIMEOUT)) {
            assertThatThrownBy(() -> {
                        publisher.publish("/mask", mask(32, 32), false);
                        publisher.requestAck();
                        publisher.flush();
                    })
                    .isInstanceOf(RosbridgePublisher.MessageTooLargeException.class)
                    .hasMessageContaining("max_message_size");
            try (RosbridgePublisher second = new RosbridgePublisher(strict.address(), Trust.SYSTEM, 1000, TIMEOUT)) {
                second.publish("/mask", mask(32, 32), false);
                assertThat(strict.published.take().at("/msg/data").binaryValue())
                        .isEqualTo(mask(32, 32).data());
            }
        }
    }

    @Test
    void aPublisherWaitsUntilABusyServerHasPublishedTheLastResult() throws Exception {
        try (RosbridgePublisher publisher = publisher()) {
            server.setBusy(true);
            publisher.publish("/mask", mask(4, 4), false);
            publisher.requestAck();
            clockNs.addAndGet(SECOND_NS);
            FutureTask<Integer> publishedBeforeNext = new FutureTask<>(() -> {
                publisher.awaitCapacity();
                return server.published.size();
            });
            Thread thread = new Thread(publishedBeforeNext);
            thread.start();
            while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
                Thread.sleep(1);
            }
            server.setBusy(false);
            assertThat(publishedBeforeNext.get()).isOne();
        }
    }

    @Test
    void aServerThatForbidsAcknowledgementsStillGetsResults() throws Exception {
        server.allowsAcks = false;
        try (RosbridgePublisher publisher =
                new RosbridgePublisher(server.address(), Trust.SYSTEM, MAX_BYTES, Duration.ofSeconds(1))) {
            assertThat(publisher.isAcknowledging()).isFalse();
            for (int width = 1; width <= 3; width++) {
                publisher.awaitCapacity();
                publisher.publish("/mask", mask(width, 1), false);
                publisher.requestAck();
                assertThat(server.published.take().at("/msg/width").asInt()).isEqualTo(width);
            }
        }
    }

    @Test
    void anImageOverTheServersDefaultLimitArrives() throws Exception {
        try (RosbridgeSubscriber subscriber = subscriber()) {
            server.send(server.subscriptions.take(), new byte[11_000_000]);
            assertThat(subscriber.receive().cdr()).hasSize(11_000_000);
        }
    }

    @Test
    void theSilenceOfAServerThatDropsLargeImagesIsExplained() throws Exception {
        server.maxFragmentSize = 1000;
        try (RosbridgeSubscriber subscriber = new RosbridgeSubscriber(
                server.address(), Trust.SYSTEM, "/image", TIMEOUT, () -> clockNs.addAndGet(TIMEOUT.toNanos()))) {
            server.send(server.subscriptions.take(), new byte[2000]);
            assertThatThrownBy(subscriber::receive).hasMessageContainingAll("/image", "max_message_size");
        }
    }

    /** Sends three messages a second apart, as a link does when the server's queue holds the pong behind them. */
    private FakeRosbridge.Subscription sendBacklog(RosbridgeSubscriber subscriber) throws Exception {
        FakeRosbridge.Subscription subscription = server.subscriptions.take();
        // The first pong must be read before the clock moves, since it gives the idle round trip.
        server.awaitRead(subscription);
        server.delaysPongs = true;
        for (byte number = 0; number < 3; number++) {
            clockNs.addAndGet(SECOND_NS);
            server.send(subscription, new byte[] {number});
            assertThat(subscriber.receive().cdr()).containsExactly(number);
        }
        return subscription;
    }

    @Test
    void aBacklogIsDiscardedWithItsConnectionAndTheNextOneIsThrottled() throws Exception {
        try (RosbridgeSubscriber subscriber = subscriber()) {
            FakeRosbridge.Subscription first = sendBacklog(subscriber);
            assertThat(first.request().path("throttle_rate").asInt()).isZero();
            FakeRosbridge.Subscription second = server.subscriptions.take();
            assertThat(second.request().path("throttle_rate").asInt()).isEqualTo(1250);
            assertThat(second.request().path("queue_length").asInt()).isOne();
            assertThat(server.disconnected.take()).isSameAs(first.client());
            server.send(second, new byte[] {40});
            assertThat(subscriber.receive().cdr()).containsExactly(40);
        }
    }

    @Test
    void videoIsNeverThrottledAndALinkTooSlowForItIsExplained() throws Exception {
        try (RosbridgeSubscriber subscriber = subscriber()) {
            subscriber.keepEveryMessage();
            sendBacklog(subscriber);
            assertThatThrownBy(subscriber::receive).hasMessageContaining("too slow for the video");
        }
    }

    /** Sends the numbers below {@code count}, and returns once the subscriber has them all. */
    private void sendNumbers(int count) throws InterruptedException {
        FakeRosbridge.Subscription subscription = server.subscriptions.take();
        for (byte number = 0; number < count; number++) {
            server.send(subscription, new byte[] {number});
        }
        server.awaitRead(subscription);
    }

    @Test
    void aSlowReaderGetsTheNewestImage() throws Exception {
        try (RosbridgeSubscriber subscriber = subscriber()) {
            sendNumbers(5);
            assertThat(subscriber.receive().cdr()).containsExactly(4);
        }
    }

    @Test
    void aSlowReaderOfVideoGetsEveryMessage() throws Exception {
        try (RosbridgeSubscriber subscriber = subscriber()) {
            subscriber.keepEveryMessage();
            sendNumbers(5);
            for (int number = 0; number < 5; number++) {
                assertThat(subscriber.receive().cdr()).containsExactly(number);
            }
        }
    }
}
