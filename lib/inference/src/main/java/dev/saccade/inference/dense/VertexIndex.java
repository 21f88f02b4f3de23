package dev.saccade.inference.dense;

import java.util.Arrays;

/** Numbers a lattice's vertices from 1, by open addressing on keys that are already well mixed. */
final class VertexIndex {
    private int[] slots = new int[1 << 12];
    private long[] keys = new long[1 << 10];
    private int shift = 64 - 12;
    private int size;

    void clear() {
        Arrays.fill(slots, 0);
        size = 0;
    }

    int size() {
        return size;
    }

    long key(int vertex) {
        return keys[vertex];
    }

    /** Returns the key's vertex, or 0. */
    int find(long key) {
        return slots[slotOf(key)];
    }

    /** Overwrites {@code vertices}, from the index {@code to}, with each key's vertex, adding it if need be. */
    void addAll(long[] wanted, int count, int[] vertices, int to) {
        for (int i = 0; i < count; i++) {
            // Most keys are there already, and in their first slot.
            int vertex = slots[(int) (wanted[i] >>> shift)];
            vertices[to + i] = vertex != 0 && keys[vertex] == wanted[i] ? vertex : add(wanted[i]);
        }
    }

    private int add(long key) {
        int slot = slotOf(key);
        if (slots[slot] != 0) {
            return slots[slot];
        }
        keys[++size] = key;
        slots[slot] = size;
        if (size + 1 == keys.length) {
            grow();
        }
        return size;
    }

    private int slotOf(long key) {
        int slot = (int) (key >>> shift);
        while (slots[slot] != 0 && keys[slots[slot]] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    /** The table stays at most a quarter full, since most look-ups of a neighbour miss. */
    private void grow() {
        keys = Arrays.copyOf(keys, 2 * keys.length);
        slots = new int[2 * slots.length];
        shift--;
        for (int vertex = 1; vertex <= size; vertex++) {
            slots[slotOf(keys[vertex])] = vertex;
        }
    }
}
