package dev.saccade.processor;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's cameras. All are in a state store with a changelog; those used most recently are also kept in memory. */
final class CameraStore implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CameraStore.class);
    /** A live camera is stored only this often, or its changelog would be larger than its video. */
    private static final long LIVE_STORE_INTERVAL_MS = 1000;
    /** What a camera's objects take besides its state, so that cameras with no state yet are bounded too. */
    private static final int OVERHEAD_BYTES = 4096;

    private final SplitValueStore store;
    private final CameraCacheQuota memory;
    /** From the least recently used to the most. */
    private final Map<String, Entry> inMemory = new LinkedHashMap<>(16, 0.75f, true);

    private long bytesInMemory;
    /** A lower bound on the stored cameras' last-seen times, which saves scanning the store. */
    private long oldestLastSeenMs = Long.MIN_VALUE;

    private static final class Entry {
        final Camera camera;
        /** The size of the state when it was last stored or read. */
        int storedBytes;
        /** When the camera was last seen, as the store has it. */
        long storedLastSeenMs;

        boolean changed;

        Entry(Camera camera) {
            this.camera = camera;
        }
    }

    CameraStore(SplitValueStore store, CameraCacheQuota memory) {
        this.store = store;
        this.memory = memory;
        memory.taskOpened();
    }

    /** The camera, which the caller may change; it is new if none has this id. */
    Camera get(String id) {
        Entry entry = inMemory.computeIfAbsent(id, this::load);
        entry.changed = true;
        evictToFit();
        return entry.camera;
    }

    private Entry load(String id) {
        byte[] stored = store.get(id);
        Entry entry = new Entry(stored == null ? new Camera(id) : restore(id, stored));
        entry.storedBytes = stored == null ? 0 : stored.length;
        entry.storedLastSeenMs = entry.camera.lastSeenMs();
        bytesInMemory += OVERHEAD_BYTES + entry.storedBytes;
        return entry;
    }

    private static Camera restore(String id, byte[] stored) {
        try {
            return Camera.restore(id, stored);
        } catch (IllegalArgumentException e) {
            LOG.warn("camera {} starts afresh: {}", id, e.getMessage());
            return new Camera(id);
        }
    }

    /** Stores a camera that has changed; a live one, only if its stored state is a second old. */
    void save(Camera camera, boolean live) {
        Entry entry = inMemory.get(camera.id());
        if (entry != null
                && (!live || Math.abs(camera.lastSeenMs() - entry.storedLastSeenMs) >= LIVE_STORE_INTERVAL_MS)) {
            write(entry);
            evictToFit();
        }
    }

    private void write(Entry entry) {
        byte[] stored = entry.camera.toBytes();
        store.put(entry.camera.id(), stored);
        bytesInMemory += stored.length - entry.storedBytes;
        entry.storedBytes = stored.length;
        entry.storedLastSeenMs = entry.camera.lastSeenMs();
        entry.changed = false;
        oldestLastSeenMs = Math.min(oldestLastSeenMs, entry.storedLastSeenMs);
    }

    /** Evicts the least recently used cameras until the rest fit, storing any that changed. The newest always stays. */
    void evictToFit() {
        Iterator<Entry> oldestFirst = inMemory.values().iterator();
        while (bytesInMemory > memory.bytesPerTask() && inMemory.size() > 1) {
            Entry entry = oldestFirst.next();
            if (entry.changed) {
                write(entry);
            }
            oldestFirst.remove();
            bytesInMemory -= OVERHEAD_BYTES + entry.storedBytes;
        }
    }

    /** Drops a camera from memory and from the store. */
    void delete(String id) {
        Entry entry = inMemory.remove(id);
        if (entry != null) {
            bytesInMemory -= OVERHEAD_BYTES + entry.storedBytes;
        }
        store.delete(id);
    }

    /** Drops the cameras not seen since a time. */
    void deleteSilentSince(long sinceMs) {
        inMemory.values().stream()
                .map(entry -> entry.camera)
                .filter(camera -> camera.lastSeenMs() < sinceMs)
                .toList()
                .forEach(camera -> delete(camera.id()));
        if (oldestLastSeenMs >= sinceMs) {
            return;
        }
        List<String> silent = new ArrayList<>();
        oldestLastSeenMs = Long.MAX_VALUE;
        store.forEachFirstPart((id, stored) -> {
            if (Camera.lastSeenMs(stored) < sinceMs && !inMemory.containsKey(id)) {
                silent.add(id);
            } else {
                oldestLastSeenMs = Math.min(oldestLastSeenMs, Camera.lastSeenMs(stored));
            }
        });
        silent.forEach(store::delete);
    }

    long bytesInMemory() {
        return bytesInMemory;
    }

    @Override
    public void close() {
        memory.taskClosed();
    }
}
