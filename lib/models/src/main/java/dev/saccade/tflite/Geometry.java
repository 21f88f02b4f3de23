package dev.saccade.tflite;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * How a graph is made to give scores for an input of any size, so that they lie evenly over it: a score belongs to the
 * centre of its square of pixels.
 *
 * @param graph without the last steps that only enlarge the scores, or turn them into ids
 * @param free whether the input may have any size
 * @param cornerStride for a graph whose scores belong to the first pixel of their squares, the side of those; otherwise 0
 */
record Geometry(TfliteGraph graph, boolean free, int cornerStride) {
    private static final Set<String> RESHAPING = Set.of("RESHAPE", "SQUEEZE", "EXPAND_DIMS", "CAST");
    private static final Set<String> KEEPING_THE_BEST_CLASS = Set.of("QUANTIZE", "DEQUANTIZE", "SOFTMAX");
    private static final Set<String> REDUCING = Set.of("CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D");
    private static final Set<String> COMBINING = Set.of("ADD", "SUB", "MUL", "CONCATENATION");

    /** {@code mayBeFree} is false if the input is to keep the size that the file gives it. */
    static Geometry of(TfliteGraph whole, boolean mayBeFree) {
        TfliteGraph scores = withoutArgmax(whole.upTo(whole.output()));
        scores = without(scores, last -> KEEPING_THE_BEST_CLASS.contains(last.name()));
        boolean free = mayBeFree
                && !hasConstantImage(scores)
                && scores.operators().stream().noneMatch(ResizeOperators::isWidePool);

        if (whole.input().sides().stream().allMatch(side -> side % 2 == 1)) {
            // As in DeepLab, whose first and last scores belong to the input's corner pixels.
            TfliteGraph cut = withoutResize(scores, ResizeOperators::alignsCorners);
            int stride = strideOf(cut, 1);
            return free && stride > 1 ? new Geometry(cut, true, stride) : new Geometry(scores, false, 0);
        }
        TfliteGraph onCorners = withoutResize(
                scores, last -> !ResizeOperators.alignsCorners(last) && !ResizeOperators.alignsCentres(last));
        boolean even = whole.input().sides().stream().allMatch(side -> side % 2 == 0);
        int stride = strideOf(onCorners, 0);
        if (strideOf(scores, 0) == 1 && stride > 1 && even) {
            return new Geometry(onCorners, free, stride);
        }
        TfliteGraph onCentres = withoutResize(scores, ResizeOperators::alignsCentres);
        return new Geometry(onCentres, free && even && strideOf(onCentres, 0) > 0, 0);
    }

    /** Whether the graph was made for sides of one more than a multiple of its stride. */
    boolean needsLastRowAndColumn() {
        return cornerStride > 0 && graph.input().sides().get(0) % 2 == 1;
    }

    /** The most pixels that a convolution or max pool reduces to one. At sides that this does not divide, scores shift. */
    int deepestStride() {
        int side = graph.input().sides().get(0);
        return graph.operators().stream()
                .filter(operator ->
                        REDUCING.contains(operator.name()) && !operator.output().isOnePixel())
                .filter(operator ->
                        !operator.output().sides().equals(operator.input(0).sides()))
                .mapToInt(operator -> Integer.highestOneBit((int)
                        (1.25 * side / Math.max(1, operator.output().sides().get(0)))))
                .max()
                .orElse(1);
    }

    private static TfliteGraph withoutArgmax(TfliteGraph graph) {
        return without(graph, last -> RESHAPING.contains(last.name()))
                .last()
                .filter(last -> last.name().equals("ARG_MAX"))
                .filter(last -> Math.floorMod(last.input(1).ints().get(0), 4) == 3)
                .map(last -> graph.upTo(last.input(0)))
                .orElse(graph);
    }

    private static TfliteGraph without(TfliteGraph graph, Predicate<Operator> unwanted) {
        Tensor output = graph.output();
        for (int i = graph.operators().size() - 1; i >= 0; i--) {
            Operator operator = graph.operators().get(i);
            if (operator.outputs().contains(output) && unwanted.test(operator)) {
                output = operator.input(0);
            }
        }
        return graph.upTo(output);
    }

    private static TfliteGraph withoutResize(TfliteGraph graph, Predicate<Operator> kind) {
        return without(graph, last -> last.name().equals("RESIZE_BILINEAR") && kind.test(last));
    }

    /** A learnt value for each position, such as a position embedding, fits one input size only. */
    private static boolean hasConstantImage(TfliteGraph graph) {
        Set<Tensor> fromInput = new HashSet<>(Set.of(graph.input()));
        for (Operator operator : graph.operators()) {
            if (COMBINING.contains(operator.name())
                    && operator.inputs().stream()
                            .anyMatch(input -> !fromInput.contains(input) && !input.isOnePixel())) {
                return true;
            } else if (operator.inputs().stream().anyMatch(fromInput::contains)) {
                fromInput.addAll(operator.outputs());
            }
        }
        return false;
    }

    /** The whole ratio of the input's sides to the output's, after {@code less} is taken from all; 0 if there is none. */
    private static int strideOf(TfliteGraph graph, int less) {
        List<Integer> in = graph.input().sides();
        List<Integer> out = graph.output().sides();
        int stride = (in.get(0) - less) / Math.max(1, out.get(0) - less);
        return IntStream.range(0, 2).allMatch(axis -> in.get(axis) - less == stride * (out.get(axis) - less))
                ? stride
                : 0;
    }
}
