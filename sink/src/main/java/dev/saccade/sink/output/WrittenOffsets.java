package dev.saccade.sink.output;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Which of a camera's frames a file has, by source offset, so that one that is delivered again is not added twice. The
 * highest offset is not enough, because video comes in display order.
 */
final class WrittenOffsets {
    /** A frame is overtaken by at most 64 of its camera's packets, so one below this many written ones is a repeat. */
    private static final int MAX_LISTED = 256;

    private final Map<Integer, Partition> partitions = new HashMap<>();

    /** One partition's written offsets: all that are lower than {@code below}, and those listed. */
    record Saved(long below, List<Long> listed) {}

    private static final class Partition {
        final NavigableSet<Long> listed = new TreeSet<>();
        long below;
    }

    /** Takes what {@link #save} gave, by partition. */
    WrittenOffsets(Map<Integer, Saved> saved) {
        saved.forEach((number, offsets) -> {
            Partition partition = partition(number);
            partition.below = offsets.below();
            partition.listed.addAll(offsets.listed());
        });
    }

    private Partition partition(int number) {
        return partitions.computeIfAbsent(number, key -> new Partition());
    }

    boolean contains(int partition, long offset) {
        Partition written = partition(partition);
        return offset < written.below || written.listed.contains(offset);
    }

    /** Adds an offset. No frame below {@code watermark} is still to come; 0 if that is not known. */
    void add(int partition, long offset, long watermark) {
        Partition written = partition(partition);
        written.listed.add(offset);
        written.below = Math.max(written.below, watermark);
        while (!written.listed.isEmpty()
                && (written.listed.first() <= written.below || written.listed.size() > MAX_LISTED)) {
            written.below = Math.max(written.below, written.listed.first() + 1);
            written.listed.pollFirst();
        }
    }

    /** The highest offset written, or -1. */
    long highest(int partition) {
        Partition written = partition(partition);
        return written.listed.isEmpty() ? written.below - 1 : written.listed.last();
    }

    Map<Integer, Saved> save() {
        Map<Integer, Saved> saved = new HashMap<>();
        partitions.forEach(
                (number, written) -> saved.put(number, new Saved(written.below, List.copyOf(written.listed))));
        return saved;
    }
}
