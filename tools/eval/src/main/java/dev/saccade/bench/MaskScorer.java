package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Scores each method's masks of one data set. What all methods share is computed once, as far as memory allows. */
final class MaskScorer {
    /** A frame's labels and band take a byte a pixel each, and its motion at most one more. */
    private static final int CACHED_BYTES_PER_PIXEL = 3;
    /** The cache may take the heap's limit divided by this. */
    private static final int HEAP_DIVISOR = 4;

    private final Dataset data;
    private final ModelInfo model;
    private final boolean withoutFlicker;
    private final List<FrameOutcome> plainOutcomes;
    private final Map<Integer, Reference> cache = new HashMap<>();
    private long cacheBytesLeft = Runtime.getRuntime().maxMemory() / HEAP_DIVISOR;

    /** All in per cent. With a foreground class, both kinds of IoU are that class's alone. */
    record Scores(Accuracy accuracy, double boundaryIou, Optional<Double> flicker) {}

    /** What one frame's masks are compared with. */
    private record Reference(Optional<Truth> truth, Optional<PixelMotion> motion) {}

    /** A frame's true labels, and the band around their contours. */
    private record Truth(byte[] labels, boolean[] band) {}

    /** If the data set has no labels, the plain model's masks stand for them. */
    MaskScorer(Dataset data, ModelInfo model, boolean withoutFlicker, List<FrameOutcome> plainOutcomes) {
        this.data = data;
        this.model = model;
        this.withoutFlicker = withoutFlicker;
        this.plainOutcomes = plainOutcomes;
    }

    Scores score(List<FrameOutcome> outcomes) {
        Confusion confusion = new Confusion();
        BoundaryIou boundaries = new BoundaryIou();
        Flicker flicker = new Flicker();
        byte[] previous = new byte[0];
        for (int index = 0; index < outcomes.size(); index++) {
            Size size = outcomes.get(index).size();
            Reference reference = reference(index);
            if (withoutFlicker && reference.truth().isEmpty()) {
                continue;
            }
            byte[] labels = labelsOf(outcomes.get(index));
            reference.truth().ifPresent(truth -> {
                confusion.add(truth.labels(), labels);
                boundaries.add(truth.labels(), truth.band(), labels, size);
            });
            if (reference.motion().isPresent()) {
                flicker.add(reference.motion().get(), size, previous, labels);
            }
            previous = labels;
        }
        Accuracy accuracy = confusion.accuracy();
        if (data.foreground().isEmpty()) {
            return new Scores(accuracy, boundaries.mean(), flicker.percent());
        }
        if (confusion.trueArea(Dataset.FOREGROUND) == 0) {
            throw new IllegalArgumentException(
                    data.isLabelled()
                            ? "no label is 1, so there is no foreground to score; 255 means void"
                            : "the plain model finds no '"
                                    + model.classes().get(data.foreground().getAsInt())
                                    + "' in these frames, so there is no foreground to score");
        }
        return new Scores(
                new Accuracy(accuracy.global(), accuracy.perClass(), confusion.iou(Dataset.FOREGROUND)),
                boundaries.of(Dataset.FOREGROUND),
                flicker.percent());
    }

    /** A frame's true labels, if it has any. The caller must not change them. */
    Optional<byte[]> truth(int index) {
        return reference(index).truth().map(Truth::labels);
    }

    private byte[] labelsOf(FrameOutcome outcome) {
        byte[] labels = outcome.labels();
        if (data.foreground().isPresent()) {
            int foreground = data.foreground().getAsInt();
            for (int at = 0; at < labels.length; at++) {
                labels[at] = (byte) ((labels[at] & 255) == foreground ? Dataset.FOREGROUND : 0);
            }
        }
        return labels;
    }

    private Reference reference(int index) {
        Reference cached = cache.get(index);
        if (cached != null) {
            return cached;
        }
        Dataset.Sample sample = data.samples().get(index);
        Size size = plainOutcomes.get(index).size();
        Optional<byte[]> labels = data.isLabelled()
                ? Optional.ofNullable(sample.labels())
                        .map(file -> data.truth(sample, size, model.classes().size()))
                : Optional.of(labelsOf(plainOutcomes.get(index)));
        Optional<PixelMotion> motion = withoutFlicker || index == 0
                ? Optional.empty()
                : PixelMotion.between(
                        data.samples().get(index - 1).image().get(),
                        sample.image().get(),
                        model::workingSize);
        Reference reference = new Reference(labels.map(ids -> new Truth(ids, BoundaryIou.band(ids, size))), motion);
        cacheBytesLeft -= (long) (labels.isPresent() ? CACHED_BYTES_PER_PIXEL : 1) * size.area();
        if (cacheBytesLeft >= 0) {
            cache.put(index, reference);
        }
        return reference;
    }
}
