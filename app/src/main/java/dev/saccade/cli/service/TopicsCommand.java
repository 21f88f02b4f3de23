package dev.saccade.cli.service;

import dev.saccade.cli.options.TopicOptions;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicMetadata;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.Topics;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code saccade topics}. */
@Command(
        name = "topics",
        description =
                "Prints the topics, settings and ACLs that Saccade needs, as a shell script for the cluster's administrator. It changes nothing.",
        footer = {
            "%nExample:",
            "  saccade topics --prefix prod.cam --group-prefix prod.cam. --frames-topic cameras --partitions 12"
        })
public final class TopicsCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--confidence", description = "The processor will publish confidence.")
    boolean confidence;

    @Option(names = "--trace", description = "The processor will publish traces.")
    boolean trace;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    TopicOptions topicOptions;

    @Override
    public Integer call() {
        Topics topics = topicOptions.topics();
        TopicLayout layout = topicOptions.layout();
        int brokers = TopicLayout.DEFAULT_REPLICATION;
        int partitions = layout.partitions();
        Connection connection = cluster.named().orElse(null);
        if (connection != null) {
            try (Admin admin = connection.admin()) {
                brokers = ClusterException.await(admin.describeCluster().nodes(), "count the brokers")
                        .size();
                if (ClusterException.await(admin.listTopics().names(), "list the topics")
                        .contains(topics.frames())) {
                    partitions =
                            TopicMetadata.partitions(admin, topics.frames()).size();
                }
            }
        }
        TopicNeeds needs = TopicNeeds.ofProcessor(topics, confidence, trace).and(TopicNeeds.ofIngest(topics));
        AdminScript script = new AdminScript(topics, needs, spec.commandLine().getOut());
        script.printTopics(layout, partitions, layout.replicationOn(brokers), !topicOptions.namesFramesTopic());
        script.printAcls();
        return 0;
    }
}
