package dev.saccade.sink.viewer;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Stats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;

/** Reads the classes' shares over a timeline, for its chart. */
final class ShareSeries {
    /** About one for every few pixels of the chart. */
    private static final int MAX_POINTS = 150;

    private ShareSeries() {}

    /**
     * Describes a timeline of {@code count} masks.
     *
     * @param stats the record of the mask at an index from 0, if it has one
     * @param zone the empty name stands for the whole frame
     */
    static PageData.Timeline timeline(long first, int count, IntFunction<Optional<byte[]>> stats, String zone) {
        // As a live timeline moves on, the same masks stay chosen, so that the chart does not shimmer.
        int stride = count / MAX_POINTS + 1;
        Set<String> zones = new LinkedHashSet<>();
        List<PageData.Shares> points = new ArrayList<>();
        for (int index = Math.floorMod(-first, stride); index < count; index += stride) {
            Stats read = stats.apply(index).flatMap(ShareSeries::read).orElse(null);
            if (read != null) {
                zones.addAll(read.zones().keySet());
                Map<String, Double> shares =
                        zone.isEmpty() ? read.classes() : read.zones().get(zone);
                if (shares != null) {
                    Map<String, Double> present = new LinkedHashMap<>(shares);
                    present.values().removeIf(share -> share == 0);
                    points.add(new PageData.Shares(first + index, present));
                }
            }
        }
        return new PageData.Timeline(first, first + count - 1, List.copyOf(zones), points);
    }

    /** Empty if the record is damaged. */
    static Optional<Stats> read(byte[] json) {
        try {
            return Optional.of(Json.read(json, Stats.class));
        } catch (IllegalArgumentException notOurs) {
            return Optional.empty();
        }
    }
}
