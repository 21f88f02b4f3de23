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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/**
 * Whole-frame runs as often as the budget pays for, with Saccade's own carrying and fusion between them.
 *
 * <p>In the background form a run is charged to the time that each frame leaves over, as a second thread on the same
 * core would be. It is really made between two frames, once that time adds up.
 */
final class WarpedKeyFrames implements Contender {
    private final Segmenter segmenter;
    private final Budget budget;
    private final double wholeMs;
    private final boolean background;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    /** In whole-frame runs. */
    private double saved;

    WarpedKeyFrames(Network network, Settings settings, Budget budget, double wholeMs, boolean background) {
        this.budget = budget;
        this.wholeMs = wholeMs;
        this.background = background;
        segmenter = new Segmenter(
                network,
                settings,
                new Surroundings(
                        System::nanoTime, warning -> {}, waiting::add, (gaze, memory, random) -> attend(gaze)));
    }

    private Attention.Outcome attend(Gaze gaze) {
        Probe whole = gaze.vary(gaze.bench().chooser().whole(Integer.MAX_VALUE));
        if (background && waiting.isEmpty()) {
            gaze.send(whole);
        } else if (!background && saved + Contender.share(budget, wholeMs) > 0.999) {
            gaze.run(whole, Network.Runner.NO_LIMIT);
        }
        return Attention.Outcome.PLAIN;
    }

    @Override
    public Segmentation segment(CameraState camera, byte[] image) {
        Segmentation result = segmenter.segment(camera, image, new Budget.Share(100));
        boolean timed = budget instanceof Budget.Time;
        double left = Contender.share(budget, wholeMs)
                - (timed ? result.totalMs() / wholeMs : background ? 0 : result.observed());
        // The first frame's run is free, and no other is on credit.
        saved = Math.max(result.observed() > 0 && saved == 0 ? 0 : -1, saved + left);
        if (!background) {
            return result;
        }
        if (saved > 0.999 && !waiting.isEmpty()) {
            long started = System.nanoTime();
            waiting.remove().run();
            saved -= timed ? (System.nanoTime() - started) / 1e6 / wholeMs : 1;
        }
        return new Segmentation(
                result.size(),
                result.maskPng(),
                null,
                result.totalMs() + Math.max(0, left) * wholeMs,
                Map.of(),
                result.observed(),
                0,
                0);
    }

    @Override
    public void close() {
        segmenter.close();
    }
}
