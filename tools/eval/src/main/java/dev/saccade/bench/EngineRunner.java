package dev.saccade.bench;

import dev.saccade.engine.Settings;
import dev.saccade.engine.internal.budget.BudgetPolicy;
import dev.saccade.engine.internal.codec.FrameDecoder;
import dev.saccade.engine.internal.codec.OutputEncoder;
import dev.saccade.engine.internal.codec.OutputImage;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.pipeline.EngineCore;
import dev.saccade.engine.internal.pipeline.FrameInput;
import dev.saccade.engine.internal.pipeline.FrameResult;
import dev.saccade.engine.internal.pipeline.MaskEditor;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.internal.pipeline.Stopwatch;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.media.BitDepth;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/**
 * The engine with any scorer and budget policy. Like a {@code Segmenter}, it times everything from file in to PNG out.
 */
final class EngineRunner implements MethodRunner {
    private final ModelInfo model;
    private final BudgetPolicy policy;
    private final InferenceThreads threads;
    private final LongSupplier nanoClock;
    private final EngineCore core;
    private final WorkingFrame frame = new WorkingFrame();
    private final OutputEncoder encoder = new OutputEncoder();

    /** A camera's first frame never repeats a mask, so one value serves for cameras that come one after another. */
    private Optional<OutputEncoder.Output> lastFiles = Optional.empty();

    /** Takes over the threads, and closes them. */
    EngineRunner(
            Network network,
            Settings settings,
            ProbeScorer.Factory scorers,
            BudgetPolicy policy,
            InferenceThreads threads) {
        this(network, settings, scorers, policy, threads, System::nanoTime);
    }

    /** The same, on any clock. */
    EngineRunner(
            Network network,
            Settings settings,
            ProbeScorer.Factory scorers,
            BudgetPolicy policy,
            InferenceThreads threads,
            LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.policy = policy;
        this.threads = threads;
        model = network.info();
        core = new EngineCore(network, settings, scorers, threads, new PriceController(), nanoClock);
        if (policy.hasDeadline()) {
            core.timeNetwork();
        }
    }

    @Override
    public FrameOutcome segment(CameraHistory camera, byte[] image, OptionalLong captureNanos) {
        Stopwatch stopwatch = new Stopwatch(nanoClock);
        FrameDecoder.decode(image, new BitDepth(), model::workingSize, model.detail(), frame);
        FrameResult<OutputEncoder.Output> result = core.segment(
                new FrameInput(frame, captureNanos, camera, policy, stopwatch),
                MaskEditor.NONE,
                encoder::toFiles,
                lastFiles);
        lastFiles = result.reusable() ? Optional.of(result.output()) : Optional.empty();
        return new FrameOutcome(
                frame.source(),
                result.output().mask().png(),
                result.output().confidence().map(OutputImage::png),
                stopwatch.totalMs(),
                stopwatch.stagesMs(),
                result.observed(),
                result.expectedChange(),
                result.measuredChange());
    }

    @Override
    public void close() {
        core.close();
        threads.close();
        frame.close();
        encoder.close();
    }
}
