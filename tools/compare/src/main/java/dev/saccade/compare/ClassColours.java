package dev.saccade.compare;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A colour for each class name, so that a class looks the same in both runs and unlike the others. */
final class ClassColours {
    /** The sum of the differences in red, green and blue under which two colours are hard to tell apart. */
    private static final int MIN_DISTANCE = 70;

    private static final int[] LEVELS = {0x20, 0x58, 0x90, 0xC8, 0xFF};

    private final Map<String, Integer> colours = new HashMap<>();

    /** The earlier a name is, the likelier it keeps the colour that its model gives it. */
    ClassColours(List<String> names, Map<String, Integer> preferred) {
        for (String name : names) {
            Integer own = preferred.get(name);
            colours.put(name, own != null && distanceToNearest(own) >= MIN_DISTANCE ? own : mostDistinct());
        }
    }

    int of(String name) {
        return colours.getOrDefault(name, 0);
    }

    private int mostDistinct() {
        return Arrays.stream(LEVELS)
                .flatMap(red -> Arrays.stream(LEVELS).map(green -> red << 8 | green))
                .flatMap(redGreen -> Arrays.stream(LEVELS).map(blue -> redGreen << 8 | blue))
                .boxed()
                .max(Comparator.comparingInt(this::distanceToNearest))
                .orElseThrow();
    }

    /** Black, grey and white count as taken, because the masks lie over a grey picture. */
    private int distanceToNearest(int rgb) {
        return Stream.concat(colours.values().stream(), Stream.of(0, 0x808080, 0xFFFFFF))
                .mapToInt(other -> IntStream.of(0, 8, 16)
                        .map(shift -> Math.abs((rgb >> shift & 255) - (other >> shift & 255)))
                        .sum())
                .min()
                .orElseThrow();
    }
}
