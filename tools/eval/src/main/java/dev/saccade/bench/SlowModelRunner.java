package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.budget.BudgetPolicy;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.network.PendingInference;
import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.model.Deadline;
import dev.saccade.engine.model.InferenceRequest;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Saccade on a live camera, with a model so slow that its probes run in the background and are fused some frames late.
 * Time is simulated, and only the network takes any, so the masks are the same on every run and machine.
 */
final class SlowModelRunner implements MethodRunner {
    /** So long that not even the smallest window fits in a live frame. A fifth of a frame then comes 100 ms late. */
    private static final long WHOLE_FRAME_NANOS = 500_000_000;

    private static final long DEADLINE_NANOS = (long) (1e6 * Budget.Auto.LIVE_MS);

    private final ManualExecutor background = new ManualExecutor();
    private final EngineRunner engine;
    private long nowNanos;
    private long frames;

    SlowModelRunner(Network network, Methods.Variant variant) {
        engine = new EngineRunner(
                slowed(network),
                variant.settings(),
                variant.scorers(),
                BudgetPolicy.of(new Budget.Auto(/* live= */ true)),
                new InferenceThreads(background, 1),
                () -> nowNanos);
    }

    private Network slowed(Network network) {
        return new Network() {
            @Override
            public ModelInfo info() {
                return network.info();
            }

            @Override
            public Runner runner() {
                Runner runner = network.runner();
                return request -> {
                    long nanos = WHOLE_FRAME_NANOS
                            * request.inputSize().area()
                            / info().fixedInput().map(Size::area).orElse(info().workingPixels());
                    long limitNanos = request.deadline().remainingNanos();
                    nowNanos += Math.max(0, Math.min(nanos, limitNanos));
                    return nanos > limitNanos
                            ? Optional.empty()
                            : runner.run(new InferenceRequest(
                                    request.frame(),
                                    request.region(),
                                    request.inputSize(),
                                    request.mirrored(),
                                    Deadline.NONE));
                };
            }
        };
    }

    @Override
    public FrameOutcome segment(CameraHistory camera, byte[] image, OptionalLong captureNanos) {
        long startNanos = captureNanos.orElse(frames * DEADLINE_NANOS);
        frames++;
        // A probe that ends within this frame's deadline is one that the frame would wait for.
        Optional<PendingInference> pending =
                camera.temporalState().flatMap(state -> state.probes().pending());
        if (pending.isPresent() && pending.get().dueNanos() < startNanos + DEADLINE_NANOS) {
            while (!background.isIdle()) {
                background.runNext();
            }
        }
        nowNanos = startNanos;
        return engine.segment(camera, image, captureNanos);
    }

    @Override
    public void close() {
        engine.close();
    }
}
