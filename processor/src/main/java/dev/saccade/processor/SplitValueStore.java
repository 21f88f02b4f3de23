package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps values of any size in a store whose changelog may have Kafka's usual limit of 1 MB a record. A long value is
 * split into parts, which the transaction commits together.
 *
 * <p>The first part's key is the camera id in UTF-8. A later part's is the byte 0xFF, which UTF-8 never uses, the
 * part's number from 1 as a big-endian int, and the id. Every part but the last has {@link #PART_BYTES}.
 *
 * <p>Beside its value a camera has a short one for its {@link CameraProgress}, under the byte 0xFE and its id.
 */
record SplitValueStore(KeyValueStore<Bytes, byte[]> store) {
    /** Leaves room for the key and the record's framing within 1 MB. It is part of the stored format. */
    static final int PART_BYTES = 960_000;

    private static final byte LATER_PART = (byte) 0xFF;
    private static final byte PROGRESS = (byte) 0xFE;

    private static Bytes key(String id, int part) {
        byte[] name = id.getBytes(UTF_8);
        return Bytes.wrap(
                part == 0
                        ? name
                        : ByteBuffer.allocate(1 + Integer.BYTES + name.length)
                                .put(LATER_PART)
                                .putInt(part)
                                .put(name)
                                .array());
    }

    byte @Nullable [] get(String id) {
        byte[] part = store.get(key(id, 0));
        if (part == null || part.length != PART_BYTES) {
            return part;
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        for (int next = 1; part != null; next++) {
            whole.writeBytes(part);
            part = store.get(key(id, next));
        }
        return whole.toByteArray();
    }

    void put(String id, byte[] value) {
        int parts = Math.max(1, (value.length + PART_BYTES - 1) / PART_BYTES);
        for (int part = 0; part < parts; part++) {
            int from = part * PART_BYTES;
            store.put(
                    key(id, part),
                    parts == 1 ? value : Arrays.copyOfRange(value, from, Math.min(value.length, from + PART_BYTES)));
        }
        deleteFrom(id, parts);
    }

    void delete(String id) {
        deleteFrom(id, 0);
        if (getProgress(id) != null) {
            store.put(progressKey(id), null);
        }
    }

    private static Bytes progressKey(String id) {
        byte[] name = id.getBytes(UTF_8);
        return Bytes.wrap(
                ByteBuffer.allocate(1 + name.length).put(PROGRESS).put(name).array());
    }

    byte @Nullable [] getProgress(String id) {
        return store.get(progressKey(id));
    }

    void putProgress(String id, byte[] value) {
        store.put(progressKey(id), value);
    }

    void forEachProgress(BiConsumer<String, byte[]> action) {
        try (KeyValueIterator<Bytes, byte[]> all =
                store.range(Bytes.wrap(new byte[] {PROGRESS}), Bytes.wrap(new byte[] {LATER_PART}))) {
            all.forEachRemaining(entry -> {
                byte[] key = entry.key.get();
                action.accept(new String(key, 1, key.length - 1, UTF_8), entry.value);
            });
        }
    }

    private void deleteFrom(String id, int firstPart) {
        // Deleting a key that is absent would still write a record to the changelog.
        for (int part = firstPart; store.get(key(id, part)) != null; part++) {
            store.put(key(id, part), null);
        }
    }

    /** Gives each id with the first part of its value. */
    void forEachFirstPart(BiConsumer<String, byte[]> action) {
        try (KeyValueIterator<Bytes, byte[]> all = store.range(null, Bytes.wrap(new byte[] {PROGRESS}))) {
            all.forEachRemaining(entry -> action.accept(new String(entry.key.get(), UTF_8), entry.value));
        }
    }
}
