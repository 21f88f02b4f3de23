package dev.saccade.engine.model;

import ai.onnxruntime.OrtException;
import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A graph's outputs for a sample picture, sorted into the maps of classes and the rest. A detector's boxes or a
 * classifier's scores would otherwise be stretched over the frame and pass for a mask.
 *
 * @param maps by name, in the graph's order
 * @param refusals by name, why each other output cannot be used
 */
record ModelOutputs(Map<String, OutputTensor> maps, Map<String, String> refusals) {
    /** What every refusal of a kind of model ends with. */
    static final String NEEDED = "Saccade needs a semantic segmenter, which gives each pixel a class";

    /** Twice the coarsest stride in common use. */
    private static final int MAX_STRIDE = 64;
    /** A map that is resized to a size of its own is larger than this. A list's rows of coordinates are shorter. */
    private static final int MIN_RESIZED_SIDE = 16;
    /** KITTI's frames, the widest in common use, are 3.3 times as wide as a square sample picture. */
    private static final int MAX_RESIZED_STRETCH = 4;
    /** The number of prototype masks in YOLACT, and in every YOLO that segments instances. */
    private static final int PROTOTYPES = 32;

    /**
     * Runs the graph for each output. {@code classes} is 0 if their number is not known.
     *
     * @throws ModelException if no output is a map of classes
     */
    static ModelOutputs of(OnnxSession graph, InputWriter writer, int classes) throws OrtException {
        UltralyticsMetadata.of(graph).ifPresent(metadata -> metadata.requireSemantic(graph.outputs()));
        Size size = graph.trialSize();
        byte[] picture = TrialPicture.pixels(size);
        Map<String, OutputTensor> maps = new LinkedHashMap<>();
        Map<String, OutputTensor> others = new LinkedHashMap<>();
        Map<String, String> refusals = new LinkedHashMap<>();
        for (String name : graph.outputs()) {
            try {
                OutputTensor tensor = graph.run(writer, picture, size, graph.reader(name, classes));
                (isMap(tensor, size) ? maps : others).put(name, tensor);
            } catch (ModelException e) {
                refusals.put(name, String.valueOf(e.getMessage()));
            }
        }
        others.forEach((name, tensor) -> refusals.put(name, describe(tensor, guess(tensor), size)));
        maps.forEach((name, tensor) ->
                instanceMasks(tensor, others).ifPresent(what -> refusals.put(name, describe(tensor, what, size))));
        maps.keySet().removeAll(refusals.keySet());
        if (maps.isEmpty()) {
            throw new ModelException(refusals.entrySet().stream()
                    .map(refusal -> "\"" + refusal.getKey() + "\" " + refusal.getValue())
                    .collect(
                            Collectors.joining("; ", "the model gives no map of classes: its output ", ". " + NEEDED)));
        }
        return new ModelOutputs(maps, refusals);
    }

    /**
     * The name of the map that a card asks for, or of the only one.
     *
     * @throws ModelException if that is no map, or if the card must choose
     */
    String select(@Nullable String wanted) {
        if (wanted == null ? maps.size() == 1 : maps.containsKey(wanted)) {
            return wanted == null ? maps.keySet().iterator().next() : wanted;
        }
        throw new ModelException(
                (refusals.containsKey(wanted) ? "the output \"" + wanted + "\" " + refusals.get(wanted) + "; " : "")
                        + "set the card's \"output\" to one of the model's maps of classes: "
                        + String.join(", ", maps.keySet()));
    }

    private static boolean isMap(OutputTensor tensor, Size input) {
        Size size = tensor.size();
        int shorter = Math.min(size.width(), size.height());
        if (shorter < 2 || tensor.channels() > ModelInfo.MAX_CLASSES) {
            return false;
        }
        boolean strided = IntStream.rangeClosed(1, MAX_STRIDE)
                .anyMatch(stride -> Math.abs(size.width() * stride - input.width()) < stride
                        && Math.abs(size.height() * stride - input.height()) < stride);
        // Exporters often fix the final resize at the size that they traced with. Only an axis of classes, or ids as
        // values, then tell a map from a table.
        boolean labelled = tensor.shape().length > 3 || tensor.channels() > 1 || tensor.holdsIds();
        double stretch = (double) size.width() * input.height() / size.height() / input.width();
        return strided
                || (labelled && shorter >= MIN_RESIZED_SIDE && Math.max(stretch, 1 / stretch) <= MAX_RESIZED_STRETCH);
    }

    /** An instance segmenter's masks look like a map of classes, but come with a table that has a row for each object. */
    private static Optional<String> instanceMasks(OutputTensor map, Map<String, OutputTensor> others) {
        for (Map.Entry<String, OutputTensor> other : others.entrySet()) {
            long[] table = longAxes(other.getValue());
            if (table.length == 2 && table[0] == map.channels()) {
                return Optional.of("an instance segmenter's masks, one for each row of \"" + other.getKey() + "\"");
            } else if (table.length == 2 && map.channels() == PROTOTYPES && Math.min(table[0], table[1]) > PROTOTYPES) {
                return Optional.of("an instance segmenter's prototype masks, which \"" + other.getKey() + "\" mixes");
            }
        }
        return Optional.empty();
    }

    private static String guess(OutputTensor tensor) {
        return switch (longAxes(tensor).length) {
            case 0, 1 -> "one list of numbers for the whole picture, as from a classifier or an embedding model";
            case 2 -> "a table, such as a detector's boxes, a pose's keypoints or an embedding's tokens";
            default ->
                tensor.channels() > ModelInfo.MAX_CLASSES
                        ? "more channels than the " + ModelInfo.MAX_CLASSES
                                + " classes allowed, such as an embedding's features"
                        : "a list of tables, such as several poses' keypoints";
        };
    }

    private static long[] longAxes(OutputTensor tensor) {
        return Arrays.stream(tensor.shape()).filter(length -> length > 1).toArray();
    }

    private static String describe(OutputTensor tensor, String what, Size input) {
        return "is " + Arrays.toString(tensor.shape()) + " for a picture of " + input + ": " + what;
    }
}
