package dev.saccade.inference.active;

/** A first-in, first-out queue that holds each node at most once. */
final class NodeQueue {
    private final int[] ring;
    private final boolean[] queued;
    private int first;
    private int end;

    NodeQueue(int nodes) {
        ring = new int[nodes + 1];
        queued = new boolean[nodes];
    }

    boolean isEmpty() {
        return first == end;
    }

    void add(int node) {
        if (!queued[node]) {
            queued[node] = true;
            ring[end] = node;
            end = end == queued.length ? 0 : end + 1;
        }
    }

    int remove() {
        int node = ring[first];
        first = first == queued.length ? 0 : first + 1;
        queued[node] = false;
        return node;
    }
}
