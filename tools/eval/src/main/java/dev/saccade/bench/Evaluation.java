package dev.saccade.bench;

import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Calibration;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs methods over a data set, one after another on the calling thread. */
public final class Evaluation {
    /** The engine's code is first run for this many frames, which makes most of it hot enough to be compiled. */
    private static final int ENGINE_WARM_UP_FRAMES = 200;
    /** The plain model's code is a few long loops, which become hot in fewer frames. */
    private static final int PLAIN_WARM_UP_FRAMES = 50;
    /** At this share the network takes little time, and every other step still runs. */
    private static final Budget ENGINE_WARM_UP_BUDGET = new Budget.Share(6);

    private final Network network;
    private final Options options;
    private final Player player;
    private final MaskScorer scorer;
    private final Row whole;
    private final Optional<Row> wholeFloat;
    /** Each method that has been warmed up, with the kind of budget. */
    private final Set<List<Object>> warmedUp = new HashSet<>();
    /** Saccade's rows by settings and budget, to which other methods' times are matched. */
    private final Map<List<Object>, Row> saccadeRows = new HashMap<>();

    /**
     * How to measure.
     *
     * @param stills whether the frames are unrelated, so that nothing is carried between them
     * @param warmUp whether times matter, so that the JIT compiler must finish before each method is measured
     * @param equalTime whether, at a share budget, every other method gets the share that takes Saccade's mean time
     * @param seeds how many passes a random method makes
     * @param networkThreads the threads that the network was loaded with
     */
    public record Options(boolean stills, boolean warmUp, boolean equalTime, int seeds, int networkThreads) {}

    /**
     * Runs the plain model.
     *
     * @param floatForm the same model in floating point, if {@code network} is its INT8 twin. Only this call uses it
     */
    public Evaluation(Dataset data, Network network, Optional<? extends Network> floatForm, Options options) {
        this.network = network;
        this.options = options;
        player = new Player(data, options.stills(), CpuClock.forNetworkThreads(options.networkThreads()));
        if (options.warmUp()) {
            player.warmUp(
                    Methods.create(Method.SACCADE, network, Settings.DEFAULT, ENGINE_WARM_UP_BUDGET, 0, 1),
                    ENGINE_WARM_UP_FRAMES,
                    0);
            // This draws and encodes masks with the plain model's code, for a fraction of its network's time.
            player.warmUp(new ScaledDown(network, ENGINE_WARM_UP_BUDGET), PLAIN_WARM_UP_FRAMES, 0);
        }
        Playback plain = playPlain(network);
        scorer = new MaskScorer(data, network.info(), options.stills(), plain.outcomes());
        whole = plainRow("whole-frame", plain, plain.meanMs());
        wholeFloat = floatForm.map(form -> plainRow("whole-float", playPlain(form), plain.meanMs()));
    }

    /** The plain model on the whole of every frame, at the precision that every method runs. */
    public Row whole() {
        return whole;
    }

    /** The same in floating point, if the methods run an INT8 twin. */
    public Optional<Row> wholeFloat() {
        return wholeFloat;
    }

    /** W: the plain model's median time, in floating point if it has both forms. */
    public double wMs() {
        return wholeFloat.orElse(whole).p50Ms();
    }

    /** Another model on the whole of every frame. */
    public Row whole(Network other) {
        if (!other.info().classes().equals(network.info().classes())) {
            throw new IllegalArgumentException("the model to compare with must have the same classes");
        }
        return plainRow(other.info().id().replaceFirst("@[^@]*$", ""), playPlain(other), whole.meanMs());
    }

    /** Reads a budget, which may also be a fraction of W, such as {@code W/3}. */
    public static Budget budget(String text, double wMs) {
        Matcher fraction = Pattern.compile("(?i)w/(\\d+\\.?\\d*)").matcher(text.strip());
        return fraction.matches() ? new Budget.Time(wMs / Double.parseDouble(fraction.group(1))) : Budget.parse(text);
    }

    /** A method that {@linkplain Method#takesBudget takes no budget}. */
    public Row run(Method method, Settings settings) {
        return measure(method, settings, method == Method.WHOLE_FUSED ? "full" : "none", new Budget.Full());
    }

    /** One method at one budget. At {@code auto}, a baseline is given Saccade's mean time. */
    public Row run(Method method, Settings settings, String budgetText) {
        Budget budget = budget(budgetText, wMs());
        if (method == Method.SACCADE) {
            return saccadeRows.computeIfAbsent(
                    List.of(settings, budgetText), key -> measure(method, settings, budgetText, budget));
        }
        if (method == Method.UNCERTAINTY && budget instanceof Budget.Auto) {
            return measureAtPriceForTimeOf(run(Method.SACCADE, settings, budgetText), method, settings, budget);
        }
        boolean matched = budget instanceof Budget.Auto
                ? !method.hasStopRule()
                : budget instanceof Budget.Share && options.equalTime();
        return matched
                ? measureAtTimeOf(run(Method.SACCADE, settings, budgetText), method, settings)
                : measure(method, settings, budgetText, budget);
    }

    /**
     * How well Saccade predicts.
     *
     * @param error the expected calibration error of its confidence, in per cent
     * @param fitted the calibration that would fit best
     * @param change Active MAP's expected change of labels, beside the change that its probes made
     */
    public record Calibrated(double error, Calibration fitted, ChangeForecast change) {}

    /** Compares Saccade's confidence at a budget with how often its labels are right. */
    public Calibrated calibrate(Settings settings, String budgetText) {
        Reliability reliability = new Reliability();
        List<FrameOutcome> outcomes = play(
                        Method.SACCADE, settings.withConfidence(true), budget(budgetText, wMs()), 1, 0)
                .outcomes();
        for (int i = 0; i < outcomes.size(); i++) {
            FrameOutcome outcome = outcomes.get(i);
            scorer.truth(i).ifPresent(truth -> reliability.add(truth, outcome.labels(), outcome.confidence()));
        }
        return new Calibrated(
                reliability.error(), reliability.fit(network.info().calibration()), ChangeForecast.of(outcomes));
    }

    private Playback playPlain(Network model) {
        if (options.warmUp()) {
            player.warmUp(Methods.plain(model), 1, 0);
        }
        return player.play(Methods.plain(model), 0, 0);
    }

    private Row plainRow(String name, Playback playback, double plainMeanMs) {
        return new RowBuilder()
                .add(playback, scorer.score(playback.outcomes()))
                .build(name, "full", null, null, plainMeanMs);
    }

    private Row measure(Method method, Settings settings, String budgetText, Budget budget) {
        Double deadlineMs = budget instanceof Budget.Time time ? time.milliseconds() : null;
        return allSeeds(method, settings, budget, 1, play(method, settings, budget, 1, 0))
                .build(method.label(), budgetText, null, deadlineMs, whole.meanMs());
    }

    private Row measureAtTimeOf(Row saccade, Method method, Settings settings) {
        // Key frames in the background are in no frame's time, so there the CPU times are matched.
        boolean byCpu = method == Method.KEY_BACKGROUND;
        ToDoubleFunction<Playback> time = byCpu ? Playback::cpuMs : Playback::meanMs;
        boolean carries = method != Method.SCALED && method != Method.KEY_HELD;
        ShareSearch.Match<Playback> match = ShareSearch.find(
                byCpu ? saccade.cpuMs() : saccade.meanMs(),
                carries ? saccade.observed() : 100 * saccade.timeRatio(),
                byCpu ? whole.cpuMs() : whole.meanMs(),
                percent -> play(method, settings, new Budget.Share(percent), 1, 0),
                time);
        return allSeeds(method, settings, new Budget.Share(match.percent()), 1, match.pass())
                .build(method.label(), saccade.budget(), match.percent(), null, whole.meanMs());
    }

    /** The method keeps its stop rule, and gets the price at which it takes Saccade's mean time. */
    private Row measureAtPriceForTimeOf(Row saccade, Method method, Settings settings, Budget budget) {
        // The search is for a share of the model, which falls about as the cube root of the price.
        DoubleUnaryOperator priceFactor = percent -> Math.pow(saccade.observed() / percent, 3);
        ShareSearch.Match<Playback> match = ShareSearch.find(
                saccade.meanMs(),
                saccade.observed(),
                whole.meanMs(),
                percent -> play(method, settings, budget, (float) priceFactor.applyAsDouble(percent), 0),
                Playback::meanMs);
        return allSeeds(method, settings, budget, (float) priceFactor.applyAsDouble(match.percent()), match.pass())
                .build(method.label(), saccade.budget(), null, null, whole.meanMs());
    }

    /** Masks are scored after each pass, so that scoring does not push the method's data out of the caches. */
    private RowBuilder allSeeds(
            Method method, Settings settings, Budget budget, float priceFactor, Playback firstSeed) {
        RowBuilder row = new RowBuilder().add(firstSeed, scorer.score(firstSeed.outcomes()));
        for (int seed = 1; method.isRandom() && seed < options.seeds(); seed++) {
            Playback playback = play(method, settings, budget, priceFactor, seed);
            row.add(playback, scorer.score(playback.outcomes()));
        }
        return row;
    }

    private Playback play(Method method, Settings settings, Budget budget, float priceFactor, int seed) {
        // A fixed-size model may run in the background, so it gets one frame in each budget's time, as from a camera.
        boolean paced = network.info().fixedInput().isPresent() && !options.stills();
        double intervalMs = paced && budget instanceof Budget.Time time ? time.milliseconds() : 0;
        if (options.warmUp() && warmedUp.add(List.of(method, budget.getClass()))) {
            // The code for background probes is reached only at a camera's pace, so the first warm-up missed it.
            int minFrames = intervalMs > 0 && method == Method.SACCADE ? ENGINE_WARM_UP_FRAMES : 1;
            player.warmUp(
                    Methods.create(method, network, settings, budget, whole.p50Ms(), priceFactor),
                    minFrames,
                    intervalMs);
        }
        return player.play(
                Methods.create(method, network, settings, budget, whole.p50Ms(), priceFactor), seed, intervalMs);
    }
}
