package dev.saccade.cli.options;

import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which topics, and how to create them. */
public final class TopicOptions {
    @Option(
            names = "--prefix",
            paramLabel = "NAME",
            defaultValue = "saccade",
            description = "What the topics' and consumer groups' names start with.")
    public Topics topics = new Topics("saccade");

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description =
                    "Of topics that are created, and so the most threads that can share the cameras (default: 8, or what `run` needs on its own broker).")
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
            description = "How much created topics keep in each partition.")
    int retentionMb = 1024;

    public TopicLayout layout(int usualPartitions) {
        return new TopicLayout(
                Objects.requireNonNullElse(partitions, usualPartitions), retention, (long) retentionMb << 20);
    }

    public TopicLayout layout() {
        return layout(8);
    }
}
