package dev.saccade.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Averages a method's passes, one for each seed, into a {@link Row}. */
final class RowBuilder {
    private final List<Pass> passes = new ArrayList<>();

    private record Pass(Playback playback, MaskScorer.Scores scores) {}

    RowBuilder add(Playback playback, MaskScorer.Scores scores) {
        passes.add(new Pass(playback, scores));
        return this;
    }

    Row build(
            String method,
            String budget,
            @Nullable Double matchedShare,
            @Nullable Double deadlineMs,
            double plainMeanMs) {
        double meanMs = mean(pass -> pass.playback().meanMs());
        return new Row(
                method,
                budget,
                matchedShare,
                passes.size(),
                new Accuracy(
                        mean(pass -> pass.scores().accuracy().global()),
                        mean(pass -> pass.scores().accuracy().perClass()),
                        mean(pass -> pass.scores().accuracy().miou())),
                deviation(pass -> pass.scores().accuracy().miou()),
                mean(pass -> pass.scores().boundaryIou()),
                deviation(pass -> pass.scores().boundaryIou()),
                meanOfPresent(pass -> pass.scores().flicker()),
                meanMs,
                mean(pass -> pass.playback().quantileMs(0.5)),
                mean(pass -> pass.playback().quantileMs(0.99)),
                mean(pass -> pass.playback().cpuMs()),
                meanMs / plainMeanMs,
                meanOfPresent(pass -> Optional.ofNullable(deadlineMs).map(pass.playback()::percentWithin)),
                meanOfPresent(pass -> pass.playback().overheadMs()),
                mean(pass -> pass.playback().percentObserved()),
                mean(pass -> pass.playback().percentWithoutNetwork()),
                meanOfPresent(pass -> pass.playback().withoutNetworkMs()));
    }

    private double mean(ToDoubleFunction<Pass> figure) {
        return passes.stream().mapToDouble(figure).average().orElseThrow();
    }

    private @Nullable Double meanOfPresent(Function<Pass, Optional<Double>> figure) {
        OptionalDouble mean = passes.stream()
                .flatMap(pass -> figure.apply(pass).stream())
                .mapToDouble(Double::doubleValue)
                .average();
        return mean.isPresent() ? mean.getAsDouble() : null;
    }

    /** The sample standard deviation. */
    private @Nullable Double deviation(ToDoubleFunction<Pass> figure) {
        if (passes.size() < 2) {
            return null;
        }
        double mean = mean(figure);
        double meanSquare = mean(pass -> Math.pow(figure.applyAsDouble(pass) - mean, 2));
        return Math.sqrt(meanSquare * passes.size() / (passes.size() - 1));
    }
}
