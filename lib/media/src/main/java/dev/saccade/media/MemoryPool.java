package dev.saccade.media;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps cameras' decoders or encoders open within a limit of memory. One that was closed can be made again, at the cost
 * of starting from a key frame. For one thread; the pools of several threads may share a {@link Quota}.
 *
 * <p>When memory is full, it is always a newcomer that is closed. Closing the least recently used entry would close
 * every one before its next frame when cameras take turns. This way most cameras keep theirs. An entry that is alone is
 * kept whatever its size.
 *
 * @param <K> what an entry belongs to
 * @param <V> what is kept open
 * @param <X> what closing may throw
 */
public final class MemoryPool<K, V, X extends Exception> {
    /** An entry that has not been used for this long is idle, and should leave its place to a busier camera. */
    private static final long IDLE_NANOS = Duration.ofSeconds(30).toNanos();

    private final Quota quota;
    private final Closer<V, X> closer;
    private final LongSupplier nanoClock;
    /** In the order of opening. */
    private final Map<K, Entry<V>> entries = new LinkedHashMap<>();

    private record Entry<V>(V value, long bytes, long usedNanos) {}

    /** Frees what an entry holds. */
    @FunctionalInterface
    public interface Closer<V, X extends Exception> {
        void close(V value) throws X;
    }

    /** A limit of memory, and how much of it is in use. Any thread may use it. */
    public static final class Quota {
        /** Forty decoders at 1080p, or a hundred at 720p: several times what one thread can decode in time. */
        public static final long DECODER_BYTES_PER_THREAD = 1L << 30;

        private final long maxBytes;
        private final AtomicLong usedBytes = new AtomicLong();

        public Quota(long maxBytes) {
            this.maxBytes = maxBytes;
        }

        public long maxBytes() {
            return maxBytes;
        }

        public long usedBytes() {
            return usedBytes.get();
        }
    }

    public MemoryPool(Quota quota, Closer<V, X> closer, LongSupplier nanoClock) {
        this.quota = quota;
        this.closer = closer;
        this.nanoClock = nanoClock;
    }

    /**
     * Keeps a value that must stay open, or notes its new size, and closes the others that were opened last until it
     * fits. Returns how many it closed.
     */
    public int put(K key, V value, long bytes) throws X {
        int closed = 0;
        if (add(key, value, bytes) > quota.maxBytes) {
            List<K> others = new ArrayList<>(entries.keySet());
            others.remove(key);
            for (; !others.isEmpty() && quota.usedBytes() > quota.maxBytes; closed++) {
                close(others.remove(others.size() - 1));
            }
        }
        return closed;
    }

    /**
     * Keeps a value if it fits, and otherwise closes it. This is the way to hold a shared quota, since the entries that
     * fill it may be another thread's.
     */
    public void offer(K key, V value, long bytes) throws X {
        long usedBytes = add(key, value, bytes);
        if (usedBytes > quota.maxBytes && usedBytes > bytes) {
            close(key);
        }
    }

    /** Returns the quota's use. An entry that is already there keeps its place in the order. */
    private long add(K key, V value, long bytes) throws X {
        if (!value.equals(get(key))) {
            close(key);
        }
        Entry<V> earlier = entries.put(key, new Entry<>(value, bytes, nanoClock.getAsLong()));
        return quota.usedBytes.addAndGet(bytes - (earlier == null ? 0 : earlier.bytes()));
    }

    /** A key's value, which stays in the pool. */
    public @Nullable V get(K key) {
        Entry<V> entry = entries.get(key);
        return entry == null ? null : entry.value();
    }

    /** Removes a key's value, which the caller then closes. */
    public @Nullable V take(K key) {
        Entry<V> entry = entries.remove(key);
        if (entry == null) {
            return null;
        }
        quota.usedBytes.addAndGet(-entry.bytes());
        return entry.value();
    }

    /** Closes a key's value, if it has one. */
    public void close(K key) throws X {
        V value = take(key);
        if (value != null) {
            closer.close(value);
        }
    }

    public void closeIdle() throws X {
        long now = nanoClock.getAsLong();
        for (Map.Entry<K, Entry<V>> entry : new LinkedHashMap<>(entries).entrySet()) {
            if (now - entry.getValue().usedNanos() > IDLE_NANOS) {
                close(entry.getKey());
            }
        }
    }

    public void closeAll() throws X {
        for (K key : List.copyOf(entries.keySet())) {
            close(key);
        }
    }

    public int size() {
        return entries.size();
    }
}
