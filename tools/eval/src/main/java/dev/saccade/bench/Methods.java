package dev.saccade.bench;

import dev.saccade.engine.Settings;
import dev.saccade.engine.internal.budget.BudgetPolicy;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.pipeline.EngineCore;
import dev.saccade.engine.internal.select.ProbeGeometry;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.select.UncertaintyScorer;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import dev.saccade.inference.active.Reward;
import java.util.Optional;

/** Builds the runner of each {@link Method}. */
final class Methods {
    private Methods() {}

    /**
     * Builds a runner. Only a method that {@linkplain Method#hasStopRule has a stop rule} can be given {@code auto}.
     *
     * @param wholeMs the time of this same network on a whole frame, with which key frames are planned
     * @param priceFactor what {@link Method#UNCERTAINTY} multiplies the budget's price by, to take more time or less
     */
    static MethodRunner create(
            Method method, Network network, Settings settings, Budget budget, double wholeMs, float priceFactor) {
        // The simpler methods keep to the working size.
        Settings unpolished = settings.withReuse(true).withPolish(false).withDetail(false);
        return switch (method) {
            case SACCADE, NO_REUSE, NO_POLISH, ELC_LITERAL, ERE, SELECT_RANDOM, UNCERTAINTY -> {
                Variant variant = variant(method, network.info(), settings, priceFactor);
                yield engine(network, variant.settings(), budget, variant.scorers());
            }
            case RANDOM -> engine(network, unpolished, budget, Methods::randomWindows);
            case SCALED_FUSED -> engine(network, unpolished, budget, ProbeScorer::wholeFrame);
            case SCALED -> new ScaledDown(network, budget);
            case KEY_HELD -> new HeldKeyFrames(plain(network), budget, wholeMs);
            case KEY_WARPED -> new WarpedKeyFrames(network, unpolished, budget, wholeMs, /* background= */ false);
            case KEY_BACKGROUND -> new WarpedKeyFrames(network, unpolished, budget, wholeMs, /* background= */ true);
            case WHOLE_FUSED -> engine(network, unpolished, new Budget.Full(), ProbeScorer::wholeFrame);
            case MOTION_GATE -> new MotionGate(network);
        };
    }

    /** The engine, as a method that {@linkplain Method#hasStopRule has a stop rule} sets it up. */
    record Variant(Settings settings, ProbeScorer.Factory scorers) {}

    static Variant variant(Method method, ModelInfo model, Settings settings, float priceFactor) {
        Settings own = switch (method) {
            case SACCADE -> settings;
            case NO_REUSE -> settings.withReuse(false).withPolish(true);
            case NO_POLISH, UNCERTAINTY -> settings.withReuse(true).withPolish(false);
            case ELC_LITERAL -> settings.withSelection(Reward.ELC_LITERAL);
            case ERE -> settings.withSelection(Reward.ERE);
            case SELECT_RANDOM -> settings.withSelection(Reward.RANDOM);
            default ->
                throw new IllegalArgumentException("the method " + method.label()
                        + " cannot run at auto, since it does not decide for itself how much to look");
        };
        return new Variant(
                own,
                method == Method.UNCERTAINTY
                        ? geometry -> mostUncertainWindows(geometry, priceFactor)
                        : EngineCore.activeMap(model, own));
    }

    /** The model on the whole of every frame, and nothing else. */
    static MethodRunner plain(Network network) {
        return saccade(network, Settings.DEFAULT.withReuse(false).withPolish(false), new Budget.Full());
    }

    /** What a budget gives each frame, as a fraction of a whole-frame run. */
    static double budgetFraction(Budget budget, double wholeMs) {
        if (budget instanceof Budget.Time time) {
            return time.milliseconds() / wholeMs;
        }
        return budget instanceof Budget.Share share ? share.percent() / 100 : 1;
    }

    private static MethodRunner saccade(Network network, Settings settings, Budget budget) {
        return engine(network, settings, budget, EngineCore.activeMap(network.info(), settings));
    }

    static MethodRunner engine(Network network, Settings settings, Budget budget, ProbeScorer.Factory scorers) {
        return new EngineRunner(network, settings, scorers, BudgetPolicy.of(budget), new InferenceThreads(1));
    }

    /** Windows at random places. It goes on until the budget's policy stops it. */
    private static ProbeScorer randomWindows(ProbeGeometry geometry) {
        return frame -> (maxPixels, probed) -> Optional.of(geometry.random(maxPixels, frame.random()));
    }

    /** Saccade's own search, class weights, calibration and stop rule, with no superpixels or samples to pay for. */
    private static ProbeScorer mostUncertainWindows(ProbeGeometry geometry, float priceFactor) {
        ProbeScorer scorer = new UncertaintyScorer(geometry);
        return frame -> scorer.score(frame.withPrice(priceFactor * frame.price()));
    }
}
