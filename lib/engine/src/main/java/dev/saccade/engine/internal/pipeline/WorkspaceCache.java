package dev.saccade.engine.internal.pipeline;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Keeps the most recently used workspaces within a limit in bytes. The one in use is kept even if it alone is larger.
 */
final class WorkspaceCache<K, V> {
    private final long maxBytes;
    private final Map<K, Entry<V>> entries = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

    private record Entry<V>(V workspace, long bytes) {}

    WorkspaceCache(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The workspace for a key. If it must be made, room for {@code bytes} is freed first. */
    V get(K key, long bytes, Supplier<V> create) {
        Entry<V> entry = entries.get(key);
        if (entry == null) {
            long total =
                    bytes + entries.values().stream().mapToLong(Entry::bytes).sum();
            for (Iterator<Entry<V>> oldest = entries.values().iterator(); total > maxBytes && oldest.hasNext(); ) {
                total -= oldest.next().bytes();
                oldest.remove();
            }
            entry = new Entry<>(create.get(), bytes);
            entries.put(key, entry);
        }
        return entry.workspace();
    }

    void clear() {
        entries.clear();
    }
}
