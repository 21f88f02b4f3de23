package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.cost.FrameCosts;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.render.ConfidenceTable;
import dev.saccade.engine.internal.render.LabelRenderer;
import dev.saccade.engine.internal.render.ScoreGrid;
import dev.saccade.engine.internal.select.ProbeGeometry;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Stage;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The steps from a frame's pixels to its labels, with their workspaces for one frame size and one thread. {@link
 * #segment} is the whole method, and {@code docs/architecture.md} defines its terms.
 */
final class Pipeline implements FrameSegmenter {
    private final ModelInfo model;
    private final Settings settings;
    private final Grid grid;
    private final NetworkAccess network;
    private final FrameInference.Steps steps;
    private final BeliefCarrier carrier;
    private final CostModel costModel;
    private final LabelRenderer renderer;
    private final ConfidenceTable confidence;

    Pipeline(
            ModelInfo model,
            Settings settings,
            Grid grid,
            ProbeScorer.Factory scorers,
            NetworkAccess network,
            ConfidenceTable confidence) {
        this.model = model;
        this.settings = settings;
        this.grid = grid;
        this.network = network;
        this.confidence = confidence;
        ProbeGeometry geometry = new ProbeGeometry(model, grid);
        steps = new FrameInference.Steps(
                geometry,
                new BeliefFilter(grid),
                scorers.create(geometry),
                new byte[3][grid.size().area()]);
        carrier = new BeliefCarrier(grid.size(), steps.filter(), settings.reuse());
        costModel = new CostModel(network.latency(), grid.source());
        renderer = new LabelRenderer(grid.size(), grid.source());
    }

    @Override
    public <T> FrameResult<T> segment(
            FrameInput input, MaskEditor editor, Function<FrameLabels, T> output, Optional<T> lastOutput) {
        TemporalState state = input.camera().temporalStateFor(model, grid);
        editor.startFrame(state);

        // 1. Predict: find where the frame has changed, and there carry the belief along the optical flow.
        Transition transition = carry(input, state);
        FrameInference inference = new FrameInference(steps, state, transition, input.camera(), input.stopwatch());
        ProbeDispatcher dispatcher =
                new ProbeDispatcher(network, steps.geometry(), costModel, input, inference, state, transition);

        // 2. Fuse what an earlier frame's probe saw, if it has come back from the background.
        dispatcher.collect().ifPresent(inference::accept);

        // 3. Active MAP: choose the probes whose expected change of labels is worth their price.
        ProbePurpose purpose = inference.purpose();
        List<Probe> probes = dispatcher
                .allowance(purpose)
                .map(allowance -> inference.plan(purpose, allowance))
                .orElse(List.of());

        // 4. Run the network on each, polish its observation by PROX-LP, and fuse that.
        for (Probe probe : probes) {
            dispatcher.dispatch(probe).map(dispatcher::polish).ifPresent(inference::accept);
        }
        FrameInference.Fused fused = inference.finish();

        // 5. Draw the mask, unless it would be the last one again.
        boolean unusual = editor.finishFrame(state, transition, fused.pixels() > 0);
        boolean repeats =
                !editor.hasEdits() && transition.changed().isEmpty() && fused.pixels() == 0 && lastOutput.isPresent();
        T result = repeats ? lastOutput.get() : output.apply(draw(edited(inference.posterior(), editor)));
        input.stopwatch().lap(Stage.ENCODE);

        ProbeDispatcher.Work work = dispatcher.work();
        if (!repeats && !unusual) {
            costModel.learn(
                    new FrameCosts(input.stopwatch().stagesMs(), fused.cells(), work.polishedCells()),
                    input.policy().deadlineMs());
        }
        return new FrameResult<>(
                result,
                !editor.hasEdits(),
                (double) fused.pixels() / steps.geometry().maxPixels(),
                inference.regions().map(ProbeScorer.Regions::samples).orElse(0),
                work.polishSteps(),
                fused.expectedChange(),
                fused.measuredChange(),
                Optional.of(() -> internals(state, editor, inference.regions(), work.boxes())));
    }

    private Transition carry(FrameInput input, TemporalState state) {
        input.stopwatch().lap(Stage.DECODE);
        input.pixels().toLab(grid.size(), steps.lab());
        Transition transition = carrier.carry(
                state,
                steps.lab(),
                input.captureNanos(),
                () -> input.policy().allowsFineFlow(input.stopwatch().elapsedMs()));
        input.stopwatch().lap(Stage.CARRY);
        return transition;
    }

    /** The posterior is used up. */
    private static ProbabilityMap edited(Posterior posterior, MaskEditor editor) {
        ProbabilityMap map = posterior.toProbabilityMap();
        editor.edit(map);
        return map;
    }

    private FrameLabels draw(ProbabilityMap map) {
        return new FrameLabels(
                renderer.draw(ScoreGrid.of(map)),
                settings.confidence() ? Optional.of(new GreyImage(grid.size(), confidence.of(map))) : Optional.empty());
    }

    private FrameResult.Internals internals(
            TemporalState state, MaskEditor editor, Optional<ProbeScorer.Regions> scored, List<Box> probes) {
        Posterior posterior = steps.filter().posteriorOf(state.belief());
        Optional<ProbeScorer.Regions> regions = scored.or(() -> steps.scorer().describe(posterior, state));
        byte[] sureness = confidence.of(edited(posterior, editor));
        return new FrameResult.Internals(
                probes,
                regions.map(ProbeScorer.Regions::picture),
                new GreyImage(grid.size(), sureness),
                new GreyImage(grid.size(), state.belief().age()),
                regions.flatMap(found -> found.mostInformativeCell(sureness)));
    }
}
