package dev.saccade.protocol;

import java.util.List;

/** The names of one application's topics and consumer groups, which all start with its prefix. */
public record Topics(String prefix) {
    /** The most bytes in a record: a 4K frame as PNG fits. */
    public static final int MAX_RECORD_BYTES = 30 << 20;
    /** The name of the processor's state store. */
    public static final String STATE_STORE = "cameras";

    /** Refuses a prefix that Kafka would. */
    public Topics {
        if (!prefix.matches("[A-Za-z0-9._-]{1,200}")) {
            throw new IllegalArgumentException(
                    "a topic prefix is 1 to 200 letters, digits, dots, hyphens and underscores, not '" + prefix + "'");
        }
    }

    /** JPEG or PNG files, or H.264 or H.265 packets. */
    public String frames() {
        return prefix + ".frames";
    }

    /** Grey PNG files of class ids. */
    public String masks() {
        return prefix + ".masks";
    }

    /** One {@link Timings} for every record of {@link #frames}. */
    public String timings() {
        return prefix + ".timings";
    }

    /** One {@link Stats} for every mask. */
    public String stats() {
        return prefix + ".stats";
    }

    /** Each live camera's {@link CameraStatus}, when it changes and every few seconds. */
    public String status() {
        return prefix + ".status";
    }

    /** A {@link Reject} for every refused record. */
    public String rejects() {
        return prefix + ".rejects";
    }

    /** Each camera's {@link ClassList}; compacted. */
    public String classes() {
        return prefix + ".classes";
    }

    /** Grey PNG files of how likely each label is, when switched on. */
    public String confidence() {
        return prefix + ".confidence";
    }

    /** A {@link Trace} for each frame, when switched on. */
    public String trace() {
        return prefix + ".trace";
    }

    /** People's corrections, as {@link HintRecord}. */
    public String hints() {
        return prefix + ".hints";
    }

    /** The topics that the processor publishes to. */
    public List<String> outputs() {
        return List.of(masks(), timings(), stats(), rejects(), classes(), confidence(), trace());
    }

    /** The topics that hold a stream of records, and lose the oldest. */
    List<String> streams() {
        return List.of(frames(), masks(), timings(), stats(), status(), rejects(), confidence(), trace(), hints());
    }

    /** The processors' application id, and so their consumer group. */
    public String processorGroup() {
        return prefix + "-processor";
    }

    /** Where Kafka Streams keeps a copy of every camera's state. */
    public String changelog() {
        return processorGroup() + "-" + STATE_STORE + "-changelog";
    }

    /** What every sink's consumer group starts with. */
    public String sinkGroupPrefix() {
        return prefix + "-sink-";
    }
}
