package dev.saccade.compare;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
        IdentityHashMap<StoredMask, StoredMask> partners = new IdentityHashMap<>();
        List<StoredMask> firstLeft = first;
        List<StoredMask> secondLeft = second;
        for (Rule rule : Rule.values()) {
            firstLeft = rule.latest(firstLeft);
            Map<List<Object>, List<StoredMask>> candidates = new LinkedHashMap<>();
            Function<StoredMask, List<Object>> key =
                    mask -> List.of(oneCameraEach ? "" : mask.camera(), rule.key(mask));
            secondLeft = rule.latest(secondLeft);
            secondLeft.forEach(mask -> candidates
                    .computeIfAbsent(key.apply(mask), none -> new ArrayList<>(1))
                    .add(mask));
            Set<StoredMask> taken = Collections.newSetFromMap(new IdentityHashMap<>());
            for (StoredMask mask : firstLeft) {
                candidates.getOrDefault(key.apply(mask), List.of()).stream()
                        .filter(other -> !taken.contains(other) && rule.accepts(mask, other))
                        .findFirst()
                        .ifPresent(other -> {
                            partners.put(mask, other);
                            taken.add(other);
                        });
            }
            firstLeft = firstLeft.stream()
                    .filter(mask -> !partners.containsKey(mask))
                    .toList();
            secondLeft =
                    secondLeft.stream().filter(mask -> !taken.contains(mask)).toList();
        }
        List<Pair> pairs = first.stream()
                .filter(partners::containsKey)
                .map(mask -> new Pair(mask, Objects.requireNonNull(partners.get(mask))))
                .toList();
        return new Pairing(pairs, firstLeft.size(), secondLeft.size());
    }

    /** The ways to tell that two masks are of one frame, from the surest. */
    private enum Rule {
        RECORD,
        FILE,
        NUMBER;

        Object key(StoredMask mask) {
            return switch (this) {
                case RECORD -> List.of(mask.sourcePartition(), mask.sourceOffset());
                case FILE -> Objects.requireNonNullElse(mask.file(), (Object) mask.frame());
                case NUMBER -> mask.frame();
            };
        }

        /** Leaves out the masks that a later one of the same frame has superseded. */
        List<StoredMask> latest(List<StoredMask> masks) {
            Map<List<@Nullable Object>, StoredMask> byFrame = new LinkedHashMap<>();
            for (StoredMask mask : masks) {
                // A number alone may be that of several frames.
                Object place = mask.captureNs() == null && mask.file() == null ? RECORD.key(mask) : key(mask);
                byFrame.put(Arrays.asList(mask.camera(), place, mask.captureNs(), mask.file()), mask);
            }
            return List.copyOf(byFrame.values());
        }

        /**
         * Runs on brokers of their own may have other frames at the same offsets. Runs on one topic have not, but may have
         * begun to count frames at different ones, so there a number needs a capture time to confirm it.
         */
        boolean accepts(StoredMask one, StoredMask other) {
            boolean named = one.file() != null && other.file() != null;
            boolean timed = one.captureNs() != null && other.captureNs() != null;
            boolean oneTopic = one.replayed()
                    || other.replayed()
                    || (one.sourceTopicId() != null && one.sourceTopicId().equals(other.sourceTopicId()));
            if (named
                    ? !Objects.equals(one.file(), other.file())
                    : timed && !Objects.equals(one.captureNs(), other.captureNs())) {
                return false;
            }
            return switch (this) {
                case RECORD -> oneTopic || one.frame() == other.frame();
                case FILE -> named;
                case NUMBER -> timed || !oneTopic;
            };
        }
    }
}
