package dev.saccade.engine;

import dev.saccade.engine.probe.Attention;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a {@link Segmenter} takes from outside, for tests and benchmarks to replace.
 *
 * @param background runs probes that are slower than the budget, one at a time; null for a thread of its own
 * @param attention decides where the network looks; null for Active MAP
 */
public record Surroundings(
        LongSupplier nanoClock,
        Consumer<String> warnings,
        @Nullable Executor background,
        @Nullable Attention attention) {
    /** The system's clock, with warnings logged. */
    public static final Surroundings SYSTEM =
            new Surroundings(System::nanoTime, LoggerFactory.getLogger(Segmenter.class)::warn, null, null);
}
