package dev.saccade.compare;

import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.MaskPngDecoder;
import dev.saccade.protocol.ClassList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts where pairs of masks agree. Classes are matched by name, so the two models may number them differently. */
public final class Comparison {
    private static final int IDS = 256;

    private final int maxDifferent;
    private final ClassNames names;
    private final MaskPngDecoder firstDecoder = new MaskPngDecoder();
    private final MaskPngDecoder secondDecoder = new MaskPngDecoder();
    /** By the first mask's id and the second's, the pixels of one pair. */
    private final int[] counts = new int[IDS * IDS];

    private final Map<String, Areas> classes = new LinkedHashMap<>();
    /** Those that agree most come out first. */
    private final PriorityQueue<Scored> mostDifferent =
            new PriorityQueue<>(Comparator.comparingDouble(Scored::agreement).reversed());

    private final Set<ClassList> firstModels = new LinkedHashSet<>();
    private final Set<ClassList> secondModels = new LinkedHashSet<>();

    private long pixels;
    private long agreeing;
    private int frames;
    private int missing;
    private boolean byId;

    private static final class Areas {
        long first;
        long second;
        long both;
    }

    /** A pair, and the share of its pixels that have the same class in both masks. */
    record Scored(Pairing.Pair pair, double agreement) {}

    /**
     * A class's intersection over union, and its share of each run's pixels.
     *
     * @param onlyIn A or B if the other run's models have no such class
     */
    record ClassScore(
            String name,
            double iou,
            double shareInA,
            double shareInB,
            @Nullable String onlyIn) {}

    /** One of the frames that differ most. */
    record FrameScore(
            String camera,
            long frame,
            int sourcePartition,
            long sourceOffset,
            @Nullable String file,
            double agreement) {}

    /**
     * What {@code compare.json} holds.
     *
     * @param deleted pairs of which a mask was gone when it was to be read
     * @param byId whether some masks had no class names, and were compared by id
     * @param meanIou over the classes that both runs' models have; 0 if there are none
     */
    record Report(
            String a,
            String b,
            List<String> modelsOfA,
            List<String> modelsOfB,
            int frames,
            int onlyInA,
            int onlyInB,
            int deleted,
            boolean byId,
            double agreement,
            double meanIou,
            List<ClassScore> classes,
            List<FrameScore> mostDifferent) {}

    /** Remembers so many of the frames that differ most. */
    public Comparison(int maxDifferent, ClassNames names) {
        this.names = names;
        this.maxDifferent = maxDifferent;
    }

    /** If the masks' sizes differ, the second is scaled to the first's. */
    public void add(Pairing.Pair pair) {
        byte[] first = pair.first().png().get().orElse(null);
        byte[] second = pair.second().png().get().orElse(null);
        if (first == null || second == null) {
            missing++;
            return;
        }
        try {
            ImageHeader size = ImageHeader.read(first);
            countPairsOfIds(
                    firstDecoder.decode(first, size.width(), size.height()),
                    secondDecoder.decode(second, size.width(), size.height()));
        } catch (BadImageException e) {
            throw new IllegalArgumentException(
                    "camera " + pair.first().camera() + ", frame "
                            + pair.first().frame() + ": " + e.getMessage(),
                    e);
        }
        addCounts(pair);
    }

    /** Goes from class boundary to class boundary, since masks are mostly long runs. */
    private void countPairsOfIds(byte[] first, byte[] second) {
        Arrays.fill(counts, 0);
        for (int at = 0, firstEnd = 0, secondEnd = 0; at < first.length; ) {
            firstEnd = firstEnd > at ? firstEnd : endOfRun(first, at);
            secondEnd = secondEnd > at ? secondEnd : endOfRun(second, at);
            int end = Math.min(firstEnd, secondEnd);
            counts[(first[at] & 255) * IDS + (second[at] & 255)] += end - at;
            at = end;
        }
    }

    private static int endOfRun(byte[] labels, int start) {
        int repeats = Arrays.mismatch(labels, start, labels.length - 1, labels, start + 1, labels.length);
        return repeats < 0 ? labels.length : start + 1 + repeats;
    }

    private void addCounts(Pairing.Pair pair) {
        byId |= !ClassNames.areKnown(pair);
        Optional.ofNullable(pair.first().classes()).ifPresent(firstModels::add);
        Optional.ofNullable(pair.second().classes()).ifPresent(secondModels::add);
        long all = 0;
        long same = 0;
        for (int index = 0; index < counts.length; index++) {
            int count = counts[index];
            if (count > 0) {
                String first = names.of(index / IDS, pair.first(), pair);
                String second = names.of(index % IDS, pair.second(), pair);
                areasOf(first).first += count;
                areasOf(second).second += count;
                areasOf(first).both += first.equals(second) ? count : 0;
                same += first.equals(second) ? count : 0;
                all += count;
            }
        }
        frames++;
        pixels += all;
        agreeing += same;
        if (same < all) {
            mostDifferent.add(new Scored(pair, (double) same / all));
        }
        if (mostDifferent.size() > maxDifferent) {
            mostDifferent.remove();
        }
    }

    private Areas areasOf(String name) {
        return classes.computeIfAbsent(name, absent -> new Areas());
    }

    ClassNames names() {
        return names;
    }

    /** From the one that differs most. */
    List<Scored> mostDifferent() {
        return mostDifferent.stream()
                .sorted(Comparator.comparingDouble(Scored::agreement))
                .toList();
    }

    Report report(String firstName, String secondName, Pairing pairing) {
        if (frames == 0) {
            throw new IllegalArgumentException(
                    "the masks that " + firstName + " and " + secondName + " share have been deleted");
        }
        List<ClassScore> scores = classes.entrySet().stream()
                .map(entry -> score(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingDouble(score -> -score.shareInA() - score.shareInB()))
                .toList();
        return new Report(
                firstName,
                secondName,
                firstModels.stream().map(ClassList::model).toList(),
                secondModels.stream().map(ClassList::model).toList(),
                frames,
                pairing.onlyInFirst(),
                pairing.onlyInSecond(),
                missing,
                byId,
                (double) agreeing / pixels,
                scores.stream()
                        .filter(score -> score.onlyIn() == null)
                        .mapToDouble(ClassScore::iou)
                        .average()
                        .orElse(0),
                scores,
                mostDifferent().stream().map(Comparison::score).toList());
    }

    private ClassScore score(String name, Areas areas) {
        double union = (double) (areas.first + areas.second - areas.both);
        boolean inFirst = areas.first > 0 || hasClass(firstModels, name);
        boolean inSecond = areas.second > 0 || hasClass(secondModels, name);
        String onlyIn = byId || (inFirst && inSecond) ? null : inFirst ? "A" : "B";
        return new ClassScore(
                name, areas.both / union, (double) areas.first / pixels, (double) areas.second / pixels, onlyIn);
    }

    private boolean hasClass(Set<ClassList> models, String name) {
        return models.stream()
                .flatMap(model -> model.names().stream())
                .map(names::matched)
                .anyMatch(name::equals);
    }

    private static FrameScore score(Scored scored) {
        StoredMask mask = scored.pair().first();
        return new FrameScore(
                mask.camera(),
                mask.frame(),
                mask.sourcePartition(),
                mask.sourceOffset(),
                mask.file(),
                scored.agreement());
    }
}
