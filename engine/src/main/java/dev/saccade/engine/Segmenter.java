package dev.saccade.engine;

import dev.saccade.engine.belief.Confidence;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.GreyPng;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.ActiveAttention;
import dev.saccade.engine.probe.Attention;
import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Eye;
import dev.saccade.engine.probe.Stopwatch;
import dev.saccade.media.BadImageException;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Turns frames into masks within a budget: carry the last labels, let Active MAP choose where the network looks,
 * fuse, polish with PROX-LP, draw.
 *
 * <p>A segmenter is a workspace for one thread, and serves any number of cameras. Segmenters can share a network.
 *
 * <pre>{@code
 * try (Network network = OnnxNetwork.bundled(Compute.ONE_CORE);
 *         Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
 *     CameraState camera = new CameraState("front");
 *     Segmentation result = segmenter.segment(camera, jpegBytes, Budget.parse("33ms"));
 * }
 * }</pre>
 */
public final class Segmenter implements AutoCloseable {
    /** Workspaces are about 10 MB each, so only those of the frame sizes in use lately are kept. */
    private static final int MOST_SIZES = 16;
    /** Enough for the compiler to reach every hot loop. */
    private static final int WARM_UP_FRAMES = 70;

    private final ModelInfo model;
    private final Settings settings;
    private final Surroundings surroundings;
    private final Frame frame = new Frame();
    private final GreyPng png = new GreyPng();
    private final Confidence confidence;
    private final Eye eye;
    private final LateFrames lateFrames;
    private final Map<Size, Pipeline> pipelines = new LinkedHashMap<>(MOST_SIZES, 0.75f, true);

    /** A segmenter on the system's clock that logs its warnings. The caller keeps the network open, and closes it. */
    public Segmenter(Network network, Settings settings) {
        this(network, settings, Surroundings.SYSTEM);
    }

    /** A segmenter with its clock, threads or attention replaced. */
    public Segmenter(Network network, Settings settings, Surroundings surroundings) {
        this.settings = settings;
        this.surroundings = surroundings;
        model = network.info();
        confidence = new Confidence(model.calibration());
        eye = new Eye(network, surroundings.nanoClock(), surroundings.background());
        lateFrames = new LateFrames(surroundings.warnings());
    }

    /**
     * Segments a JPEG or PNG file, and moves the camera's state on to it.
     *
     * @throws BadImageException if the bytes are no usable image; the state is then unchanged
     */
    public Segmentation segment(CameraState camera, byte[] image, Budget budget) {
        Stopwatch stopwatch = new Stopwatch(surroundings.nanoClock());
        frame.decode(image, camera.bitDepth(), model::workingSize);
        return finish(camera, budget, stopwatch);
    }

    /** Segments decoded pixels: blue, green and red, row by row. */
    public Segmentation segment(CameraState camera, Size size, byte[] bgr, Budget budget) {
        Stopwatch stopwatch = new Stopwatch(surroundings.nanoClock());
        frame.load(size, bgr, model::workingSize);
        return finish(camera, budget, stopwatch);
    }

    private Segmentation finish(CameraState camera, Budget budget, Stopwatch stopwatch) {
        Segmentation result = pipeline().segment(camera, budget, stopwatch);
        lateFrames.note(budget, result);
        return result;
    }

    /** The method at work on the frame just segmented, for showing to people. The plain model has none. */
    public Optional<Insight> insight() {
        return Optional.ofNullable(pipelines.get(frame.source())).flatMap(Pipeline::insight);
    }

    private Pipeline pipeline() {
        Pipeline pipeline = pipelines.computeIfAbsent(
                frame.source(), size -> new Pipeline(model, settings, frame, eye, png, confidence, this::attentionFor));
        if (pipelines.size() > MOST_SIZES) {
            pipelines.remove(pipelines.keySet().iterator().next());
        }
        return pipeline;
    }

    private Attention attentionFor(Size grid) {
        return surroundings.attention() != null
                ? surroundings.attention()
                : new ActiveAttention(
                        grid,
                        settings.select(),
                        settings.values(),
                        settings.repeats(),
                        Objects.requireNonNullElse(settings.tuning(), model.tuning()));
    }

    /** Times the network, without which the first frames of a time budget make only the smallest probe. */
    public void timeNetwork() {
        eye.time(frame);
    }

    /**
     * Times the network and exercises the code on a generated street, so that the first real frames keep their budget.
     */
    public void warmUp() {
        timeNetwork();
        Size size = new Size(480, 360);
        Drive drive = new Drive(Drive.BUILT_IN_SEED, size.width(), size.height());
        List<Picture> pictures = List.of(drive.at(0), drive.at(0.05), drive.at(0.1));
        // The smallest share: it is the code around the network that needs the exercise.
        Budget least = new Budget.Share(model.fixedInput() != null ? 2 : 6);
        // For the background's path: no model fits 1 ms, and a fixed-size one that fits 33 will seldom take that path.
        Budget tight = new Budget.Time(model.fixedInput() != null ? 33 : 1);
        CameraState camera = new CameraState("warm-up");
        for (int i = 0; i < (settings.reuse() || model.fixedInput() == null ? WARM_UP_FRAMES : 1); i++) {
            frame.load(size, pictures.get(Math.abs(i % 4 - 2)).bgr(), model::workingSize);
            boolean inBackground = settings.reuse() && i / 20 == 1;
            pipeline().segment(camera, inBackground ? tight : least, new Stopwatch(surroundings.nanoClock()));
            camera.toBytes(0);
        }
        pipelines.clear();
    }

    @Override
    public void close() {
        eye.close();
        frame.close();
        png.close();
    }
}
