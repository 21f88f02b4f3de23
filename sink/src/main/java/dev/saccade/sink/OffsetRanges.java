package dev.saccade.sink;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** A set of offsets, kept as ranges. */
final class OffsetRanges {
    /** Each range's end by its first offset. */
    private final NavigableMap<Long, Long> ends = new TreeMap<>();

    /** The offsets from {@code first} up to, and not including, {@code end}. */
    record Range(long first, long end) {}

    /** Adds a range, which may be empty, above all offsets in the set. */
    void add(long first, long end) {
        if (end > first) {
            Map.Entry<Long, Long> last = ends.lastEntry();
            ends.put(last != null && last.getValue() == first ? last.getKey() : first, end);
        }
    }

    void remove(long offset) {
        Map.Entry<Long, Long> range = ends.floorEntry(offset);
        if (range != null && offset < range.getValue()) {
            ends.remove(range.getKey());
            if (range.getKey() < offset) {
                ends.put(range.getKey(), offset);
            }
            if (offset + 1 < range.getValue()) {
                ends.put(offset + 1, range.getValue());
            }
        }
    }

    /** Removes and returns all below an offset. */
    List<Range> removeBelow(long offset) {
        List<Range> removed = new ArrayList<>();
        while (!ends.isEmpty() && ends.firstKey() < offset) {
            Map.Entry<Long, Long> range = ends.pollFirstEntry();
            removed.add(new Range(range.getKey(), Math.min(offset, range.getValue())));
            if (range.getValue() > offset) {
                ends.put(offset, range.getValue());
            }
        }
        return removed;
    }

    /** Forgets the lowest ranges, until at most so many are left. */
    void limitTo(int maxRanges) {
        while (ends.size() > maxRanges) {
            ends.pollFirstEntry();
        }
    }

    /** The lowest offset in the set that is at least {@code offset}. */
    OptionalLong ceiling(long offset) {
        Map.Entry<Long, Long> range = ends.floorEntry(offset);
        Long found = range != null && offset < range.getValue() ? Long.valueOf(offset) : ends.ceilingKey(offset);
        return found == null ? OptionalLong.empty() : OptionalLong.of(found);
    }

    /** From the lowest. */
    List<Range> ranges() {
        return ends.entrySet().stream()
                .map(range -> new Range(range.getKey(), range.getValue()))
                .toList();
    }
}
