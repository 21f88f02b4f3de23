package dev.saccade.cli.compare;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the masks of two runs that are of the same frame.
 *
 * @param pairs in the first run's order
 * @param onlyInFirst the number of masks that have no partner, as is {@code onlyInSecond}
 */
public record Pairing(List<Pair> pairs, int onlyInFirst, int onlyInSecond) {
    /** Two masks of one frame. */
    public record Pair(StoredMask first, StoredMask second) {}

    /**
     * Masks of the same record are paired first, and then those with the same file name or frame number. Where a run has
     * a frame more than once, its latest mask is taken. If each run has one camera, their ids may differ.
     */
    public static Pairing of(List<StoredMask> first, List<StoredMask> second) {
        boolean oneCameraEach = Stream.of(first, second)
                .allMatch(masks ->
                        masks.stream().map(StoredMask::camera).distinct().count() == 1);
        Function<StoredMask, String> camera = mask -> oneCameraEach ? "" : mask.camera();
        StoredMask[] partners = new StoredMask[first.size()];
        Set<StoredMask> taken = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Rule rule : Rule.values()) {
            Map<List<Object>, List<StoredMask>> free = second.stream()
                    .filter(mask -> !taken.contains(mask))
                    .collect(Collectors.groupingBy(mask -> List.of(camera.apply(mask), rule.key(mask))));
            for (int i = first.size() - 1; i >= 0; i--) {
                StoredMask mask = first.get(i);
                List<StoredMask> candidates = free.getOrDefault(List.of(camera.apply(mask), rule.key(mask)), List.of());
                for (int j = candidates.size() - 1; j >= 0 && partners[i] == null; j--) {
                    if (rule.accepts(mask, candidates.get(j))) {
                        partners[i] = candidates.remove(j);
                        taken.add(partners[i]);
                    }
                }
            }
        }
        List<Pair> pairs = IntStream.range(0, first.size())
                .filter(i -> partners[i] != null)
                .mapToObj(i -> new Pair(first.get(i), partners[i]))
                .toList();
        return new Pairing(pairs, first.size() - pairs.size(), second.size() - pairs.size());
    }

    /** The ways to tell that two masks are of one frame, from the surest. */
    private enum Rule {
        /** Two runs on brokers of their own may have other frames at the same offsets, but a replay's are the original's. */
        RECORD,
        FILE,
        /** A replay's number means another run's only if their capture times say so. */
        NUMBER;

        Object key(StoredMask mask) {
            return switch (this) {
                case RECORD -> List.of(mask.sourcePartition(), mask.sourceOffset());
                case FILE -> Objects.requireNonNullElse(mask.file(), (Object) mask.frame());
                case NUMBER -> mask.frame();
            };
        }

        boolean accepts(StoredMask one, StoredMask other) {
            boolean named = one.file() != null && other.file() != null;
            boolean timed = one.captureNs() != null && other.captureNs() != null;
            boolean replayed = one.replayed() || other.replayed();
            if (named
                    ? !Objects.equals(one.file(), other.file())
                    : timed && !Objects.equals(one.captureNs(), other.captureNs())) {
                return false;
            }
            return switch (this) {
                case RECORD -> replayed || one.frame() == other.frame();
                case FILE -> named;
                case NUMBER -> timed || !replayed;
            };
        }
    }
}
