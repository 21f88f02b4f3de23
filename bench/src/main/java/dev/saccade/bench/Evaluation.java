package dev.saccade.bench;

import dev.saccade.engine.Settings;
import dev.saccade.engine.image.BadImageException;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.model.Calibration;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs methods over a data set, one after another on the calling thread. */
public final class Evaluation {
    /** Untimed frames before the first timed one, so that the JIT compiler has finished. */
    private static final int WARM_UP_FRAMES = 400;

    private final Dataset data;
    private final boolean stills;
    private final Network network;
    /** With no labels, the plain model's masks stand for the truth. */
    private final List<FrameOutcome> reference = new ArrayList<>();

    private final Row whole;
    private boolean backgroundWarmedUp;

    /** Runs the plain model, whose median time is W. {@code timed} says whether any budget will be a time. */
    public Evaluation(Dataset data, boolean stills, Network network, boolean timed) {
        this.data = data;
        this.stills = stills;
        this.network = network;
        if (timed) {
            try (MethodRunner warm = Methods.create(Method.SACCADE, network, Settings.DEFAULT, new Budget.Share(6), 0);
                    MethodRunner scaled = new ScaledDown(network, new Budget.Share(6))) {
                CameraHistory camera = new CameraHistory("warm-up");
                for (int i = 0; i < WARM_UP_FRAMES; i++) {
                    segment(
                            i % 4 == 0 ? scaled : warm,
                            camera,
                            data.samples().get(i % data.samples().size()));
                }
            }
        }
        whole = measure("whole-frame", "full", Methods.plain(network), null);
    }

    /** The plain model on the whole of every frame. */
    public Row whole() {
        return whole;
    }

    /** Another model on the whole of every frame. */
    public Row whole(Network other) {
        if (!other.info().classes().equals(network.info().classes())) {
            throw new IllegalArgumentException("the model to compare with must have the same classes");
        }
        return measure(other.info().id().replaceFirst("@[^@]*$", ""), "full", Methods.plain(other), null);
    }

    /** Reads a budget, which may also be a fraction of the plain model's time, such as {@code W/3}. */
    public static Budget budget(String text, double wholeMs) {
        Matcher fraction = Pattern.compile("(?i)w/(\\d+\\.?\\d*)").matcher(text.strip());
        return fraction.matches()
                ? new Budget.Time(wholeMs / Double.parseDouble(fraction.group(1)))
                : Budget.parse(text);
    }

    /** One method at one budget. */
    public Row run(Method method, Settings settings, String budgetText) {
        Budget budget = budget(budgetText, whole.p50Ms());
        if (budget instanceof Budget.Time time && !backgroundWarmedUp && isPaced()) {
            // The code for background probes is reached only when frames come at a camera's pace.
            List<Dataset.Sample> start = data.samples()
                    .subList(0, Math.min(WARM_UP_FRAMES, data.samples().size()));
            for (int done = 0; done < WARM_UP_FRAMES; done += start.size()) {
                play(
                        Methods.create(Method.SACCADE, network, settings, budget, whole.p50Ms()),
                        start,
                        time.milliseconds());
            }
            backgroundWarmedUp = true;
        }
        return measure(
                method.name().toLowerCase(Locale.ROOT).replace('_', '-'),
                budgetText,
                Methods.create(method, network, settings, budget, whole.p50Ms()),
                budget instanceof Budget.Time time ? time.milliseconds() : null);
    }

    /** The expected calibration error of Saccade's confidence in per cent, and the calibration that would fit best. */
    public record Calibrated(double error, Calibration fitted) {}

    /** Compares Saccade's confidence at a budget with how often its labels are right. */
    public Calibrated calibrate(Settings settings, String budgetText) {
        Reliability reliability = new Reliability();
        Budget budget = budget(budgetText, whole.p50Ms());
        List<FrameOutcome> results = play(
                Methods.create(Method.SACCADE, network, settings.withConfidence(true), budget, whole.p50Ms()),
                data.samples(),
                null);
        for (int i = 0; i < results.size(); i++) {
            FrameOutcome result = results.get(i);
            reliability.add(truth(i, result.size()), result.labels(), result.confidence());
        }
        return new Calibrated(
                reliability.error(), reliability.fit(network.info().calibration()));
    }

    private byte[] truth(int index, Size size) {
        return data.isLabelled()
                ? data.truth(
                        data.samples().get(index),
                        size,
                        network.info().classes().size())
                : reference.get(index).labels();
    }

    private static FrameOutcome segment(MethodRunner runner, CameraHistory camera, Dataset.Sample sample) {
        try {
            return runner.segment(camera, sample.image().get(), sample.captureNanos());
        } catch (BadImageException e) {
            throw new IllegalArgumentException(sample.name() + ": " + e.getMessage(), e);
        }
    }

    /**
     * A fixed-size model may run in the background, so it is given one frame in each budget's time, as a camera would
     * give it.
     */
    private boolean isPaced() {
        return network.info().fixedInput().isPresent() && !stills;
    }

    /** Runs a method over frames, and closes its runner. */
    private List<FrameOutcome> play(MethodRunner runner, List<Dataset.Sample> samples, @Nullable Double budgetMs) {
        List<FrameOutcome> results = new ArrayList<>();
        try (runner) {
            CameraHistory camera = new CameraHistory("eval");
            for (Dataset.Sample sample : samples) {
                FrameOutcome result = segment(runner, stills ? new CameraHistory("eval") : camera, sample);
                results.add(result);
                if (budgetMs != null && isPaced()) {
                    LockSupport.parkNanos((long) (1e6 * (budgetMs - result.totalMs())));
                }
            }
        }
        return results;
    }

    private Row measure(String method, String budget, MethodRunner runner, @Nullable Double budgetMs) {
        // Scoring waits until the end, so that it does not push the method's data out of the caches.
        List<FrameOutcome> results = play(runner, data.samples(), budgetMs);
        if (reference.isEmpty()) {
            reference.addAll(results);
        }
        Confusion confusion = new Confusion();
        try (Flicker flicker = new Flicker(network.info()::workingSize)) {
            for (int i = 0; i < results.size(); i++) {
                Dataset.Sample sample = data.samples().get(i);
                byte[] labels = results.get(i).labels();
                confusion.add(truth(i, results.get(i).size()), labels);
                if (!stills) {
                    flicker.add(sample.image().get(), labels);
                }
            }
            boolean staged =
                    results.stream().allMatch(result -> !result.stagesMs().isEmpty());
            return new Row(
                    method,
                    budget,
                    confusion.accuracy(),
                    flicker.percent().orElse(null),
                    mean(results, FrameOutcome::totalMs),
                    quantile(results, FrameOutcome::totalMs, 0.5),
                    quantile(results, FrameOutcome::totalMs, 0.99),
                    budgetMs == null ? null : mean(results, result -> result.totalMs() <= budgetMs + 1e-6 ? 100 : 0),
                    staged
                            ? quantile(
                                    results,
                                    result ->
                                            result.totalMs() - result.stagesMs().getOrDefault(Stage.MODEL, 0.0),
                                    0.5)
                            : null,
                    100 * mean(results, FrameOutcome::observed),
                    mean(results, result -> result.ranBothMethods() ? 100 : 0));
        }
    }

    private static double mean(List<FrameOutcome> results, ToDoubleFunction<FrameOutcome> value) {
        return results.stream().mapToDouble(value).average().orElseThrow();
    }

    private static double quantile(List<FrameOutcome> results, ToDoubleFunction<FrameOutcome> value, double fraction) {
        return results.stream().mapToDouble(value).sorted().toArray()[(int) Math.ceil(fraction * results.size()) - 1];
    }
}
