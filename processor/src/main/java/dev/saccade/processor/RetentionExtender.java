package dev.saccade.processor;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicMetadata;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Protects an empty partition by extending its topic's retention, if Saccade has set that topic up for old frames. */
final class RetentionExtender implements RetentionGuard {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionExtender.class);
    /** The shortest retention that Saccade sets, so a partition that has had a record is not empty sooner. */
    private static final long RECHECK_NS = Duration.ofMinutes(1).toNanos();

    private final Admin admin;
    private final Map<TopicPartition, Long> checkedNs = new HashMap<>();

    /** The admin client stays the caller's. */
    RetentionExtender(Admin admin) {
        this.admin = admin;
    }

    /** After a refusal the record gets the present time, which protects those that follow it. */
    @Override
    public synchronized boolean protects(TopicPartition partition, long ageMs) {
        Long checked = checkedNs.get(partition);
        if (checked != null && System.nanoTime() - checked < RECHECK_NS) {
            return true;
        }
        checkedNs.put(partition, System.nanoTime());
        try {
            Offsets offsets = new Offsets(admin);
            List<TopicPartition> one = List.of(partition);
            return !offsets.starts(one).equals(offsets.ends(one)) || extend(partition.topic(), ageMs);
        } catch (ClusterException e) {
            LOG.warn(
                    "a result on {} gets the present time, since its frame is older than the topic's retention: {}",
                    partition,
                    e.getMessage());
            return false;
        }
    }

    private boolean extend(String topic, long ageMs) {
        Map<String, Long> settings = TopicMetadata.numericSettings(admin, topic);
        long retentionMs = settings.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, 0L);
        long neededMs = ageMs + OutputLimits.MARGIN_MS;
        if (retentionMs < 0 || retentionMs >= neededMs) {
            return true;
        } else if (!TopicLayout.isForOldFrames(settings)) {
            return false;
        }
        long days = Duration.ofMillis(neededMs).toDays() + 1;
        ConfigEntry longer = new ConfigEntry(
                TopicConfig.RETENTION_MS_CONFIG,
                String.valueOf(Duration.ofDays(days).toMillis()));
        ClusterException.await(
                admin.incrementalAlterConfigs(Map.of(
                                new ConfigResource(ConfigResource.Type.TOPIC, topic),
                                List.of(new AlterConfigOp(longer, AlterConfigOp.OpType.SET))))
                        .all(),
                "extend the retention of " + topic);
        LOG.info("{} now keeps its records for {} days, since its frames are nearly that old", topic, days);
        return true;
    }
}
