package dev.saccade.processor;

import dev.saccade.engine.InferenceExecutor;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.media.video.PictureScaler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;

/**
 * As many segmenters as there are stream threads, all on one loaded model. A thread borrows one for each frame, since
 * Kafka Streams may replace its threads.
 */
public final class SegmenterPool implements AutoCloseable {
    private final ModelInfo model;
    private final List<Segmenter> all;
    private final BlockingDeque<Segmenter> idle;
    /** Made on first use, so that a processor of image files does not load FFmpeg. */
    private final Map<Segmenter, PictureScaler> scalers = new ConcurrentHashMap<>();

    /** Makes the segmenters. The network and the executor stay the caller's. Pools that share an executor compete at one price. */
    public SegmenterPool(Network network, Settings settings, int count, InferenceExecutor executor) {
        model = network.info();
        all = Stream.generate(() -> new Segmenter(network, settings, executor))
                .limit(count)
                .toList();
        idle = new LinkedBlockingDeque<>(all);
    }

    /** Warms every segmenter up, which takes a second or two each, and returns the pool. */
    public SegmenterPool warmedUp() {
        all.forEach(Segmenter::warmUp);
        return this;
    }

    /** Loads the engine's code, which all segmenters share, and returns the pool. */
    public SegmenterPool preloaded() {
        all.get(0).preload();
        return this;
    }

    ModelInfo model() {
        return model;
    }

    int size() {
        return all.size();
    }

    /** Runs some work on a segmenter that no other thread is using. */
    void borrow(Consumer<Segmenter> work) {
        Segmenter segmenter = take();
        try {
            work.accept(segmenter);
        } finally {
            idle.addFirst(segmenter);
        }
    }

    /** The scaler that goes with a borrowed segmenter. It outlasts tasks, since setting up for HDR takes seconds. */
    PictureScaler scalerOf(Segmenter segmenter) {
        return scalers.computeIfAbsent(segmenter, unused -> new PictureScaler());
    }

    private Segmenter take() {
        try {
            return idle.takeFirst();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Waits for the frames that are being segmented, since their native memory must not be freed under them. */
    @Override
    public void close() {
        all.forEach(unused -> take().close());
        scalers.values().forEach(PictureScaler::close);
    }
}
