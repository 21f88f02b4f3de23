package dev.saccade.cli.options;

import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicSetup;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which topics, and how to create them. */
public final class TopicOptions {
    private static final int USUAL_PARTITIONS = 8;
    private static final long USUAL_RETENTION_MB = 1024;

    @Option(
            names = "--prefix",
            paramLabel = "NAME",
            defaultValue = "saccade",
            description = "What the topics' and consumer groups' names start with.")
    String prefix = "saccade";

    @Option(
            names = "--frames-topic",
            paramLabel = "NAME",
            description = "A topic of any name that holds the frames; outputs keep --prefix (default: PREFIX.frames).")
    @Nullable
    String framesTopic;

    @Option(
            names = "--group-prefix",
            paramLabel = "TEXT",
            description =
                    "What the consumer groups, transactional ids and state changelog start with (default: PREFIX and a hyphen).")
    @Nullable
    String groupPrefix;

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description =
                    "Of a frames topic that is created, and so the most threads that can share the cameras (default: 8, or what `run` needs on its own broker).")
    @Nullable
    Integer partitions;

    @Option(
            names = "--retention",
            paramLabel = "TIME",
            defaultValue = "24h",
            description = "How long created topics keep a record.")
    Duration retention = Duration.ZERO;

    @Option(
            names = "--retention-mb",
            paramLabel = "MB",
            description =
                    "How much created topics keep in each partition (default: 1024, or what fits the disk of `run`'s own broker).")
    @Nullable
    Integer retentionMb;

    @Option(
            names = "--replication",
            paramLabel = "N",
            description = "Copies of each created topic (default: 3, or one on each broker if there are fewer).")
    @Nullable
    Integer replication;

    @Option(names = "--topic-segment-mb", paramLabel = "MB", description = "The size of created topics' log segments.")
    int segmentMb = TopicLayout.DEFAULT_SEGMENT_BYTES >> 20;

    @Option(
            names = "--max-record-mb",
            paramLabel = "MB",
            description =
                    "The largest record of created topics (default: 30, or 8 if the cluster's policy refuses that).")
    @Nullable
    Integer maxRecordMb;

    public Topics topics() {
        Topics usual = new Topics(prefix);
        Topics named = new Topics(
                prefix,
                Objects.requireNonNullElse(framesTopic, usual.frames()),
                Objects.requireNonNullElse(groupPrefix, usual.groupPrefix()),
                Set.of());
        if (named.outputs().contains(named.frames())
                || List.of(named.hints(), named.status()).contains(named.frames())) {
            throw new IllegalArgumentException(
                    "--frames-topic names one of Saccade's other topics; give another --prefix");
        }
        return named;
    }

    /** Whether the frames topic has a name of its own, and so is likely someone else's. */
    public boolean namesFramesTopic() {
        return framesTopic != null;
    }

    /** The names under another prefix. A group prefix that starts with the first one follows it. */
    public Topics topicsUnder(String otherPrefix) {
        Topics usual = new Topics(otherPrefix);
        return groupPrefix != null && groupPrefix.startsWith(prefix)
                ? new Topics(
                        otherPrefix, usual.frames(), otherPrefix + groupPrefix.substring(prefix.length()), Set.of())
                : usual;
    }

    /** Whether the user has said how much each partition keeps. */
    public boolean givesRetentionSize() {
        return retentionMb != null;
    }

    public TopicLayout layout(int usualPartitions) {
        return new TopicLayout(
                Objects.requireNonNullElse(partitions, usualPartitions),
                retention,
                (retentionMb == null ? USUAL_RETENTION_MB : retentionMb) << 20,
                replication == null ? null : Converters.within("--replication", replication, 1, 100),
                Converters.within("--topic-segment-mb", segmentMb, 1, 2047) << 20,
                maxRecordMb == null
                        ? null
                        : Integer.valueOf(
                                Converters.within("--max-record-mb", maxRecordMb, 1, Topics.MAX_RECORD_BYTES >> 20)
                                        << 20));
    }

    public TopicLayout layout() {
        return layout(USUAL_PARTITIONS);
    }

    /** For a service that reads frames, and so creates their topic only under its usual name. */
    public TopicSetup readerSetup(Admin admin) {
        TopicSetup setup = new TopicSetup(admin, topics(), layout());
        return namesFramesTopic() ? setup.requireFrames() : setup;
    }
}
