package dev.saccade.engine.internal.network;

import dev.saccade.engine.image.Frame;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.model.Deadline;
import dev.saccade.engine.model.InferenceRequest;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Runs probes through a network on the calling thread, and turns the scores into observations. A workspace for one
 * thread.
 */
public final class ProbeRunner {
    private final ModelInfo model;
    private final Network.Runner runner;
    private final ScoreReader reader;
    private final InferenceThreads threads;
    private final LongSupplier nanoClock;
    private long[] cells = new long[0];

    /** Uses {@code threads} only for the timer that fires deadlines. */
    public ProbeRunner(Network network, InferenceThreads threads, LongSupplier nanoClock) {
        this.threads = threads;
        this.nanoClock = nanoClock;
        model = network.info();
        runner = network.runner();
        reader = new ScoreReader(model.temperature());
    }

    /** Runs a probe to completion. The next call overwrites the scores. */
    public Scores run(Frame frame, Probe probe) {
        return run(frame, probe, Deadline.NONE)
                .orElseThrow(() -> new ModelException("the model gave no scores, although it had no deadline"));
    }

    /** Runs a probe for at most this long, which may be infinite; empty if it was aborted. */
    public Optional<Scores> runWithin(Frame frame, Probe probe, double limitMs) {
        return limitMs == Double.POSITIVE_INFINITY
                ? Optional.of(run(frame, probe))
                : run(frame, probe, threads.deadlineIn((long) (1e6 * limitMs), nanoClock));
    }

    private Optional<Scores> run(Frame frame, Probe probe, Deadline deadline) {
        Optional<Scores> scores =
                runner.run(new InferenceRequest(frame, probe.region(), probe.input(), probe.mirrored(), deadline));
        if (scores.isPresent() && scores.get().classes() != model.classes().size()) {
            throw new ModelException("the model names " + model.classes().size() + " classes, but its scores have "
                    + scores.get().classes());
        }
        return scores;
    }

    /** Resamples a probe's scores onto its cells. The next call overwrites the observation. */
    public Observation observe(Scores scores, Probe probe) {
        cells = cells.length < probe.cells() ? new long[probe.cells()] : cells;
        return observeInto(cells, scores, probe);
    }

    /** The same, into an array that the caller owns. */
    Observation observeInto(long[] target, Scores scores, Probe probe) {
        reader.read(scores, probe.box().size(), probe.mirrored(), target);
        return new Observation(probe.box(), target, probe.variance(), probe.refresh());
    }
}
