package dev.saccade.processor;

import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** A warm segmenter for each stream thread, all on one loaded model. */
public final class Workers implements AutoCloseable {
    private final ModelInfo model;
    private final List<Segmenter> all;
    private final Queue<Segmenter> unclaimed;
    private final Map<Thread, Segmenter> claimed = new ConcurrentHashMap<>();

    /** Makes and warms the segmenters, which takes a second or two each. The network stays the caller's. */
    public Workers(Network network, Settings settings, int count) {
        model = network.info();
        all = Stream.generate(() -> new Segmenter(network, settings))
                .limit(count)
                .toList();
        all.forEach(Segmenter::warmUp);
        unclaimed = new ConcurrentLinkedQueue<>(all);
    }

    ModelInfo model() {
        return model;
    }

    int count() {
        return all.size();
    }

    Segmenter ofThisThread() {
        return claimed.computeIfAbsent(Thread.currentThread(), thread -> unclaimed.remove());
    }

    @Override
    public void close() {
        all.forEach(Segmenter::close);
    }
}
