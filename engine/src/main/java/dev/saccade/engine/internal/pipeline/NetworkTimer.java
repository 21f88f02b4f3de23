package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.cost.NetworkLatency;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.internal.select.WindowSearch;
import dev.saccade.engine.model.ModelInfo;
import java.util.function.LongSupplier;

/** Times a network on blank frames of several sizes, before any real frame has come. */
public final class NetworkTimer {
    /** The best of this many calls counts: start-up is a busy time, and the first call also allocates. */
    private static final int CALLS = 3;

    private NetworkTimer() {}

    /** Records the times in {@code latency}. */
    public static void time(ModelInfo model, ProbeRunner runner, LongSupplier nanoClock, NetworkLatency latency) {
        Size size = new Size(480, 360);
        try (WorkingFrame frame = new WorkingFrame()) {
            frame.load(size, new byte[3 * size.area()], model::workingSize);
            WindowSearch windows = new WindowSearch(model, frame.size());
            for (int pixels : inputSizes(model, windows)) {
                Probe probe = windows.whole(Math.max(windows.minPixels(), pixels));
                long bestNanos = Long.MAX_VALUE;
                for (int call = 0; call < CALLS; call++) {
                    long startedNanos = nanoClock.getAsLong();
                    runner.run(frame, probe);
                    bestNanos = Math.min(bestNanos, nanoClock.getAsLong() - startedNanos);
                }
                latency.record(probe.pixels(), bestNanos / 1e6);
            }
        }
    }

    /** The range of sizes that budgets usually allow, in pixels. */
    private static int[] inputSizes(ModelInfo model, WindowSearch windows) {
        int whole = windows.maxPixels();
        return model.fixedInput().isPresent()
                ? new int[] {whole}
                : new int[] {whole / 3, whole / 16, whole / 8, whole / 5};
    }
}
