package dev.saccade.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.TopicSetup;
import dev.saccade.protocol.Topics;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskQuotaTest {
    private static final long MB = 1 << 20;
    private static final Topics TOPICS = new Topics("saccade");
    private static final TopicLayout LAYOUT = new TopicLayout(1, Duration.ofDays(1), 1024 * MB);

    @ParameterizedTest
    @ValueSource(longs = {250, 300, 500, 1000, 5000, 100_000})
    void aQuotaLeavesRoomForTheOutputAndOnALargerDiskTakesEveryFrame(long freeMb) throws IOException {
        DiskQuota quota = DiskQuota.within(freeMb * MB, LAYOUT, TOPICS, 12);
        quota.requireRoom(Path.of("tmp"), freeMb * MB);
        assertThat(quota.maxBytes()).isLessThanOrEqualTo(Math.min(4096, freeMb * (freeMb > 1000 ? 1 : 3) / 5) * MB);
        assertThat(quota.maxFrameBytes() == Topics.MAX_RECORD_BYTES).isEqualTo(freeMb >= 500);
    }

    @Test
    void aDiskThatIsTooSmallIsRefusedUnlessTheUserHasGivenTheSizes() throws IOException {
        assertThatThrownBy(() -> DiskQuota.within(100 * MB, LAYOUT, TOPICS, 1).requireRoom(Path.of("tmp"), 100 * MB))
                .hasMessageContainingAll("tmp is too full", "100 MB free", "TMPDIR");
        DiskQuota given = DiskQuota.asGiven(LAYOUT, TOPICS, 1);
        given.requireRoom(Path.of("tmp"), 100 * MB);
        assertThat(given.maxBytes()).isGreaterThan(9 * 1024 * MB);
    }

    @Test
    void aLargerRecordThatTheUserAllowsRaisesTheRetentionOfFrames() {
        TopicLayout large = new TopicLayout(1, Duration.ofDays(1), 1024 * MB, null, 50 << 20, 30 << 20);
        DiskQuota quota = DiskQuota.within(100 * MB, large, TOPICS, 1);
        assertThat(quota.maxFrameBytes()).isEqualTo(30 * MB);
        assertThat(quota.settingsOf(TOPICS.frames())).containsEntry("retention.bytes", 60 * MB);
    }

    @Test
    @Timeout(120)
    @Tag("slow")
    void aBrokerThatIsSentMoreThanItsDiskHoldsStaysWithinItsQuota(@TempDir Path folder) throws Exception {
        DiskQuota quota = DiskQuota.within(200 * MB, LAYOUT, TOPICS, 1);
        byte[] frame = new byte[(int) MB];
        new Random(1).nextBytes(frame);
        long peakBytes = 0;
        try (PrivateBroker broker = new PrivateBroker(folder, true)) {
            Connection connection = broker.connection();
            try (Admin admin = connection.admin();
                    Producer<byte[], byte[]> producer = connection.producer()) {
                TopicNeeds needs = TopicNeeds.ofProcessor(TOPICS, false, false);
                quota.applyTo(admin, new TopicSetup(admin, TOPICS, quota.layout()).prepare(needs));
                for (int sent = 0; sent < 220; sent++) {
                    producer.send(new ProducerRecord<>(TOPICS.frames(), frame)).get();
                    peakBytes = Math.max(peakBytes, bytesIn(folder.toFile()));
                    // At most 500 Mbit/s.
                    LockSupport.parkNanos(Duration.ofMillis(17).toNanos());
                }
            }
        }
        assertThat(peakBytes).isBetween(quota.scaleBytes(), quota.maxBytes());
    }

    private static long bytesIn(File entry) {
        File[] children = entry.listFiles();
        return children == null
                ? entry.length()
                : Stream.of(children).mapToLong(DiskQuotaTest::bytesIn).sum();
    }
}
