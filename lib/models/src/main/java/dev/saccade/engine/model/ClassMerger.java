package dev.saccade.engine.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds up the probabilities of the outputs that a card gives one name, and leaves out those that it gives none. */
final class ClassMerger {
    /** A logit this far below another adds under 0.01% to its probability. */
    private static final float NEGLIGIBLE = 10;

    private final List<String> names;
    /** By output, its class; -1 if it is dropped. */
    private final int[] classOf;

    /** {@code outputs} has a name or null for each. Classes are numbered in the order in which their names first come. */
    ClassMerger(List<@Nullable String> outputs) {
        names = outputs.stream()
                .filter(Objects::nonNull)
                .map(Objects::requireNonNull)
                .distinct()
                .toList();
        classOf = outputs.stream()
                .mapToInt(name -> name == null ? -1 : names.indexOf(name))
                .toArray();
    }

    List<String> names() {
        return names;
    }

    boolean changesClasses() {
        return names.size() < classOf.length;
    }

    boolean dropsClasses() {
        return Arrays.stream(classOf).anyMatch(id -> id < 0);
    }

    /** Of a value for each output, that of each class's first. */
    <T> List<T> firstOfEach(List<T> byOutput) {
        List<T> first = new ArrayList<>();
        for (int output = 0; output < classOf.length; output++) {
            if (classOf[output] == first.size()) {
                first.add(byOutput.get(output));
            }
        }
        return first;
    }

    /** Works in place, which a class's plane allows because it comes no later than any of its outputs' planes. */
    Scores merge(Scores scores) {
        if (!changesClasses()) {
            return scores;
        }
        float[] values = scores.values();
        int area = scores.size().area();
        if (scores.kind() == Scores.Kind.IDS) {
            for (int at = 0; at < area; at++) {
                values[at] = classOf[(int) values[at]];
            }
        } else {
            for (int output = 0, started = 0; output < classOf.length; output++) {
                if (classOf[output] == started) {
                    System.arraycopy(values, output * area, values, started++ * area, area);
                } else if (classOf[output] >= 0) {
                    addPlane(scores.kind(), values, output * area, classOf[output] * area, area);
                }
            }
        }
        return new Scores(scores.kind(), scores.size(), names.size(), values);
    }

    private static void addPlane(Scores.Kind kind, float[] values, int from, int to, int area) {
        for (int at = 0; at < area; at++) {
            float a = values[to + at];
            float b = values[from + at];
            if (kind == Scores.Kind.PROBABILITIES) {
                values[to + at] = a + b;
            } else {
                float distance = Math.abs(a - b);
                values[to + at] =
                        Math.max(a, b) + (distance < NEGLIGIBLE ? (float) Math.log(1 + Math.exp(-distance)) : 0);
            }
        }
    }
}
