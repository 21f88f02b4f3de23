package dev.saccade.compare;

import dev.saccade.protocol.ClassList;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The names by which two runs' classes are matched. */
public final class ClassNames {
    private final Map<String, String> synonyms;

    /** {@code synonyms} leads from a name in either run to the one that it counts as. */
    public ClassNames(Map<String, String> synonyms) {
        synonyms.forEach((name, other) -> {
            if (synonyms.containsKey(other)) {
                throw new IllegalArgumentException(
                        "--same " + name + "=" + other + ": " + other + " is on the left of a --same too");
            }
        });
        this.synonyms = synonyms;
    }

    /** Refuses a synonym that none of these masks' models has, since it is probably mistyped. */
    public void requireKnown(Stream<StoredMask> masks) {
        Set<String> known = new TreeSet<>();
        masks.map(StoredMask::classes).filter(Objects::nonNull).distinct().forEach(list -> known.addAll(list.names()));
        Stream.concat(synonyms.keySet().stream(), synonyms.values().stream())
                .filter(name -> !known.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new IllegalArgumentException(
                            "--same: neither run has a class " + name + "; they have " + known);
                });
    }

    static boolean areKnown(Pairing.Pair pair) {
        return pair.first().classes() != null && pair.second().classes() != null;
    }

    /** The name of an id in one of a pair's masks. Unless both have names, the id itself must do for both. */
    String of(int id, StoredMask mask, Pairing.Pair pair) {
        ClassList classes = mask.classes();
        return classes != null && areKnown(pair) && id < classes.names().size()
                ? matched(classes.names().get(id))
                : "class " + id;
    }

    String matched(String name) {
        return synonyms.getOrDefault(name, name);
    }
}
