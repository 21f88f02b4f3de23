package dev.saccade.processor;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's cameras: in memory while they are active, over a changelogged store. */
final class Cameras {
    private static final Logger LOG = LoggerFactory.getLogger(Cameras.class);
    /** About 150 MB of beliefs; a task cannot serve nearly this many cameras in time. */
    private static final int MOST_IN_MEMORY = 256;
    /** A live camera is stored this often, or its changelog would outgrow its video. */
    private static final long LIVE_STORE_MS = 1000;

    private final KeyValueStore<String, byte[]> store;
    private final Map<String, Camera> active = new LinkedHashMap<>(16, 0.75f, true);

    Cameras(KeyValueStore<String, byte[]> store) {
        this.store = store;
    }

    Camera get(String id) {
        Camera camera = active.computeIfAbsent(id, this::load);
        if (active.size() > MOST_IN_MEMORY) {
            Camera idlest = active.values().iterator().next();
            active.remove(idlest.id());
            store.put(idlest.id(), idlest.store());
        }
        return camera;
    }

    private Camera load(String id) {
        byte[] stored = store.get(id);
        try {
            return stored == null ? new Camera(id) : Camera.restore(id, stored);
        } catch (IllegalArgumentException e) {
            LOG.warn("camera {} starts afresh: {}", id, e.getMessage());
            return new Camera(id);
        }
    }

    /** Stores a camera after a frame, or drops it after its last. */
    void update(Camera camera, boolean live, boolean last) {
        if (last) {
            active.remove(camera.id());
            store.delete(camera.id());
        } else if (!live || Math.abs(camera.unstoredMs()) >= LIVE_STORE_MS) {
            store.put(camera.id(), camera.store());
        }
    }

    /** Drops the cameras not heard from since a time. */
    void forgetSilentSince(long sinceMs) {
        active.values().removeIf(camera -> camera.heardMs() < sinceMs);
        List<String> silent = new ArrayList<>();
        try (KeyValueIterator<String, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                if (Camera.heardMs(entry.value) < sinceMs && !active.containsKey(entry.key)) {
                    silent.add(entry.key);
                }
            });
        }
        silent.forEach(store::delete);
    }
}
