package dev.saccade.sink.viewer;

import java.util.LinkedHashMap;
import java.util.Map;

/** Numbers a camera's corrections as they come, so that every page gives a dot and its row the same number. */
final class CorrectionNumbers {
    /** Far more than a person makes. The oldest then lose their numbers. */
    private static final int MAX_KEPT = 1000;

    private final Map<String, Integer> byId = new LinkedHashMap<>();
    private int last;

    void add(String id) {
        byId.computeIfAbsent(id, unknown -> ++last);
        if (byId.size() > MAX_KEPT) {
            byId.remove(byId.keySet().iterator().next());
        }
    }

    Map<String, Integer> all() {
        return Map.copyOf(byId);
    }
}
