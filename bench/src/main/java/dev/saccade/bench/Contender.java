package dev.saccade.bench;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.Surroundings;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Attention;
import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Gaze;
import dev.saccade.engine.probe.Probe;
import dev.saccade.inference.active.Reward;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One method at one budget, ready for a sequence. */
interface Contender extends AutoCloseable {
    Segmentation segment(CameraState camera, byte[] image);

    @Override
    void close();

    /** {@code wholeMs} is the time of the plain model on a whole frame. */
    static Contender of(Method method, Network network, Settings settings, Budget budget, double wholeMs) {
        Settings bare = settings.with(true, false);
        return switch (method) {
            case SACCADE -> new Engine(network, settings, budget, null);
            case NO_REUSE -> new Engine(network, settings.with(false, true), budget, null);
            case NO_POLISH -> new Engine(network, bare, budget, null);
            case ELC_LITERAL -> new Engine(network, settings.selecting(Reward.ELC_LITERAL), budget, null);
            case ERE -> new Engine(network, settings.selecting(Reward.ERE), budget, null);
            case SELECT_RANDOM -> new Engine(network, settings.selecting(Reward.RANDOM), budget, null);
            case RANDOM ->
                new Engine(
                        network,
                        bare,
                        budget,
                        once((gaze, pixels, random) -> gaze.bench().chooser().random(pixels, random)));
            case UNCERTAINTY ->
                new Engine(
                        network,
                        bare,
                        budget,
                        once((gaze, pixels, random) ->
                                gaze.bench().chooser().best(pixels, gaze.doubt(), gaze.belief())));
            case SCALED_FUSED ->
                new Engine(
                        network,
                        bare,
                        budget,
                        once((gaze, pixels, random) -> gaze.bench().chooser().whole(pixels)));
            case SCALED -> new ScaledDown(network, budget);
            case KEY_HELD -> new HeldKeyFrames(plain(network), budget, wholeMs);
            case KEY_WARPED -> new WarpedKeyFrames(network, bare, budget, wholeMs, false);
            case KEY_BACKGROUND -> new WarpedKeyFrames(network, bare, budget, wholeMs, true);
        };
    }

    static Contender plain(Network network) {
        return new Engine(network, Settings.DEFAULT.with(false, false), new Budget.Full(), null);
    }

    /** What a budget gives each frame, as a share of a whole-frame run. */
    static double share(Budget budget, double wholeMs) {
        return budget instanceof Budget.Time time
                ? time.milliseconds() / wholeMs
                : budget instanceof Budget.Share share ? share.percent() / 100 : 1;
    }

    /** Picks one probe. */
    interface Choice {
        Probe of(Gaze gaze, int pixels, SplittableRandom random);
    }

    private static Attention once(Choice choice) {
        return (gaze, memory, random) -> {
            if (gaze.canAfford()) {
                gaze.probe(pixels -> choice.of(gaze, pixels, random));
            }

            return Attention.Outcome.PLAIN;
        };
    }

    /** The engine as it is, or with another attention. */
    final class Engine implements Contender {
        private final Segmenter segmenter;
        private final Budget budget;

        Engine(Network network, Settings settings, Budget budget, @Nullable Attention attention) {
            this.budget = budget;
            segmenter = new Segmenter(
                    network, settings, new Surroundings(System::nanoTime, warning -> {}, null, attention));
            if (budget instanceof Budget.Time) {
                segmenter.timeNetwork();
            }
        }

        @Override
        public Segmentation segment(CameraState camera, byte[] image) {
            return segmenter.segment(camera, image, budget);
        }

        @Override
        public void close() {
            segmenter.close();
        }
    }
}
