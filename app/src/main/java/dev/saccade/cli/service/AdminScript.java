package dev.saccade.cli.service;

import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.Topics;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints commands for Kafka's own tools that prepare a cluster. No name that Kafka allows needs quotes in a shell. */
record AdminScript(Topics topics, TopicNeeds needs, PrintWriter out) {
    private static final String CONNECT = "--bootstrap-server \"$BOOTSTRAP\" ${CONFIG:+--command-config \"$CONFIG\"}";

    void printTopics(TopicLayout layout, int partitions, int copies, boolean createsFrames) {
        out.println("""
                #!/bin/sh
                # Set BOOTSTRAP to the brokers, and CONFIG to an administrator's client properties if those are needed.
                # Set INGEST, PROCESS and SINK to the services' principals, such as User:saccade-sink.
                set -eu
                """);
        out.println("# Each topic needs as many partitions as " + topics.frames() + ", which is taken to have "
                + partitions + ".");
        out.println(
                "# The second command of each pair is for a cluster that refuses the first one's settings, as Amazon MSK may.");
        for (String name : needs.all()) {
            if (name.equals(topics.frames()) && !createsFrames) {
                continue;
            }
            if (needs.optional().containsKey(name)) {
                out.println("# Optional: without it, " + needs.optional().get(name) + ".");
            }
            String create = "kafka-topics.sh " + CONNECT + " --create --if-not-exists --topic " + name
                    + " --partitions " + partitions + " --replication-factor " + copies;
            out.println(create + options(layout.settings(name, topics, copies, TopicLayout.Allowance.LIMITED)) + " ||");
            out.println(
                    "    " + create + options(layout.settings(name, topics, copies, TopicLayout.Allowance.MINIMAL)));
        }
    }

    private static String options(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(setting -> " --config " + setting.getKey() + "=" + setting.getValue())
                .collect(Collectors.joining());
    }

    void printAcls() {
        String group = "--group " + topics.processorGroup();
        String sinkGroups = "--group " + topics.sinkGroupPrefix() + " --resource-pattern-type prefixed";
        List<String> outputs =
                topics.outputs().stream().filter(needs.all()::contains).toList();

        out.println("""

                # A cluster that grants rights in another way, as with AWS IAM, needs no more than the topics.
                if [ -z "${INGEST:-}${PROCESS:-}${SINK:-}" ]; then
                    echo "No rights were granted, since none of INGEST, PROCESS and SINK is set." >&2
                    exit 0
                fi""");

        out.println("\n# Ingest, if you run it. A live camera needs only the first.");
        out.println("if [ -n \"${INGEST:-}\" ]; then");
        allow("INGEST", "Write", topic(topics.frames()));
        allow("INGEST", "Write", topic(topics.status()));
        out.println("# To tell how far back a replay can go, and to keep a recording from outrunning its readers.");
        allow("INGEST", "DescribeConfigs", topic(topics.frames()));
        allow("INGEST", "Describe", group);
        allow("INGEST", "Describe", sinkGroups);
        out.println("fi");

        out.println("\n# The processor.");
        allow("PROCESS", "Read", topic(topics.frames(), topics.hints(), topics.changelog()));
        allow("PROCESS", "Write", topic(topics.changelog()) + " " + topic(outputs.toArray(String[]::new)));
        allow("PROCESS", "Read", group);
        allow(
                "PROCESS",
                "Write",
                "--transactional-id " + topics.processorGroup() + "- --resource-pattern-type prefixed");
        out.println("# To keep within each topic's limits on size and time.");
        allow("PROCESS", "DescribeConfigs", topic(outputs.toArray(String[]::new)));

        out.println("\n# The sink. `replay` into files needs only Read on " + topics.frames() + " and "
                + topics.timings() + ".");
        allow("SINK", "Read", topic(topics.frames(), topics.status()) + " " + topic(outputs.toArray(String[]::new)));
        allow("SINK", "Read", sinkGroups);
        out.println("# To notice frames that expired unread, and for the viewer's corrections.");
        allow("SINK", "Describe", group);
        allow("SINK", "Write", topic(topics.hints()));
    }

    private static String topic(String... names) {
        return Arrays.stream(names).map(name -> "--topic " + name).collect(Collectors.joining(" "));
    }

    private void allow(String principal, String operation, String resources) {
        out.println("kafka-acls.sh " + CONNECT + " --add --allow-principal \"$" + principal + "\" --operation "
                + operation + " " + resources);
    }
}
