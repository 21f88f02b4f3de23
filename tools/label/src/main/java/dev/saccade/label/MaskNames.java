package dev.saccade.label;

import java.text.Normalizer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Names the masks. The mask of {@code sub/a.jpg} is {@code sub/a.png}. Photographs that would share a mask all keep
 * their extension, as in {@code a.jpg.png} and {@code a.png.png}, so that no tool takes one's mask for the other's.
 * Those that differ only in letter case are also numbered. The names depend only on which photographs there are, and
 * are distinct on a disk that ignores letter case and Unicode normalisation.
 */
final class MaskNames {
    static final String EXTENSION = ".png";

    private MaskNames() {}

    /** From each photograph's name to its mask's. */
    static SortedMap<String, String> assign(List<String> photographs) {
        Set<String> taken = new HashSet<>();
        Map<String, List<String>> byShortName = new HashMap<>();
        for (String photograph : photographs) {
            byShortName
                    .computeIfAbsent(fold(shortName(photograph)), name -> new ArrayList<>(1))
                    .add(photograph);
            // A sub-folder may be called a.png too.
            for (int slash = photograph.indexOf('/'); slash >= 0; slash = photograph.indexOf('/', slash + 1)) {
                taken.add(fold(photograph.substring(0, slash)));
            }
        }

        Queue<String> contested = new ArrayDeque<>(taken);
        byShortName.forEach((name, group) -> {
            if (group.size() > 1) {
                contested.add(name);
            }
        });
        List<String> keepExtension = new ArrayList<>();
        while (!contested.isEmpty()) {
            List<String> group = byShortName.remove(contested.remove());
            if (group != null) {
                keepExtension.addAll(group);
                // The long name of a.jpg is the short name of a.jpg.png.
                group.forEach(photograph -> contested.add(fold(photograph + EXTENSION)));
            }
        }

        SortedMap<String, String> masks = new TreeMap<>();
        byShortName.values().forEach(group -> masks.put(group.get(0), shortName(group.get(0))));
        taken.addAll(byShortName.keySet());
        keepExtension.sort(null);
        for (String photograph : keepExtension) {
            String mask = photograph + EXTENSION;
            for (int number = 2; !taken.add(fold(mask)); number++) {
                mask = photograph + "~" + number + EXTENSION;
            }
            masks.put(photograph, mask);
        }
        return masks;
    }

    /** The mask's name when nothing collides with it. */
    static String shortName(String photograph) {
        return photograph.substring(0, photograph.lastIndexOf('.')) + EXTENSION;
    }

    /** Gives the same text for two names that the disks of macOS or Windows take for one. */
    static String fold(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFD)
                .toUpperCase(Locale.ROOT)
                .toLowerCase(Locale.ROOT);
    }
}
