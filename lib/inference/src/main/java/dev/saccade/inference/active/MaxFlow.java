package dev.saccade.inference.active;

import java.util.Arrays;

/**
 * Minimum cut by the two search trees of Boykov and Kolmogorov (2004). A workspace: {@link #clear}, add nodes and
 * edges, {@link #solve}.
 */
final class MaxFlow {
    private static final int NONE = -1;
    /** Stand in {@link #parent} for a root, and for a node cut off from its root. */
    private static final int TERMINAL = -2;

    private static final int ORPHAN = -3;

    // Arcs come in pairs, so that arc ^ 1 is the reverse.
    private int[] head = new int[256];
    private int[] nextArc = new int[256];
    private float[] residual = new float[256];

    private final int[] firstArc;
    /** Residual capacity from the source if positive, to the sink if negative. */
    private final float[] terminal;
    /** The arc from a node towards its root; {@link #NONE} for a node in neither tree. */
    private final int[] parent;

    private final boolean[] inSinkTree;
    /** The augmentation at which {@link #depth} was last known to be right. */
    private final int[] checked;

    private final int[] depth;
    private final NodeQueue active;
    private final NodeQueue orphans;
    private int nodes;
    private int arcs;
    private int augmentations;

    MaxFlow(int capacity) {
        firstArc = new int[capacity];
        terminal = new float[capacity];
        parent = new int[capacity];
        inSinkTree = new boolean[capacity];
        checked = new int[capacity];
        depth = new int[capacity];
        active = new NodeQueue(capacity);
        orphans = new NodeQueue(capacity);
    }

    void clear(int nodeCount) {
        nodes = nodeCount;
        arcs = 0;
        Arrays.fill(firstArc, 0, nodes, NONE);
        Arrays.fill(terminal, 0, nodes, 0);
    }

    /** Adds a cost, of either sign, that is paid if the node ends on the sink's side. */
    void addSinkCost(int node, float cost) {
        terminal[node] += cost;
    }

    /** Adds {@code forward}, paid if only {@code to} ends on the sink's side, and its mirror. */
    void addEdge(int from, int to, float forward, float backward) {
        if (arcs == head.length) {
            head = Arrays.copyOf(head, 2 * arcs);
            nextArc = Arrays.copyOf(nextArc, 2 * arcs);
            residual = Arrays.copyOf(residual, 2 * arcs);
        }
        addArc(from, to, forward);
        addArc(to, from, backward);
    }

    private void addArc(int from, int to, float capacity) {
        head[arcs] = to;
        residual[arcs] = capacity;
        nextArc[arcs] = firstArc[from];
        firstArc[from] = arcs++;
    }

    /** Returns the flow. Of the minimum cuts, the one with the fewest nodes on the sink's side is chosen. */
    double solve() {
        augmentations = 0;
        for (int node = 0; node < nodes; node++) {
            parent[node] = terminal[node] == 0 ? NONE : TERMINAL;
            inSinkTree[node] = terminal[node] < 0;
            checked[node] = 0;
            depth[node] = 1;
            if (terminal[node] != 0) {
                active.add(node);
            }
        }
        double flow = 0;
        while (!active.isEmpty()) {
            int node = active.remove();
            for (int bridge = grow(node); bridge != NONE; bridge = grow(node)) {
                flow += augment(bridge);
                augmentations++;
                while (!orphans.isEmpty()) {
                    adopt(orphans.remove());
                }
            }
        }
        return flow;
    }

    boolean onSinkSide(int node) {
        return parent[node] != NONE && inSinkTree[node];
    }

    /** Extends a node's tree, until it finds an arc from the source's tree to the sink's. */
    private int grow(int node) {
        if (parent[node] == NONE) {
            return NONE;
        }
        int flip = inSinkTree[node] ? 1 : 0;
        for (int arc = firstArc[node]; arc != NONE; arc = nextArc[arc]) {
            if (residual[arc ^ flip] <= 0) {
                continue;
            }
            int other = head[arc];
            if (parent[other] == NONE) {
                parent[other] = arc ^ 1;
                inSinkTree[other] = inSinkTree[node];
                checked[other] = checked[node];
                depth[other] = depth[node] + 1;
                active.add(other);
            } else if (inSinkTree[other] != inSinkTree[node]) {
                return arc ^ flip;
            }
        }
        return NONE;
    }

    private float augment(int bridge) {
        float amount =
                Math.min(residual[bridge], Math.min(bottleneck(head[bridge ^ 1], 1), bottleneck(head[bridge], 0)));
        residual[bridge] -= amount;
        residual[bridge ^ 1] += amount;
        push(head[bridge ^ 1], 1, amount);
        push(head[bridge], 0, amount);
        return amount;
    }

    /** In the source's tree flow runs against the parent arcs, which a {@code flip} of 1 says. */
    private float bottleneck(int from, int flip) {
        float least = Float.MAX_VALUE;
        int node = from;
        for (; parent[node] != TERMINAL; node = head[parent[node]]) {
            least = Math.min(least, residual[parent[node] ^ flip]);
        }
        return Math.min(least, Math.abs(terminal[node]));
    }

    private void push(int from, int flip, float amount) {
        int node = from;
        for (int arc = parent[node]; arc != TERMINAL; node = head[arc], arc = parent[node]) {
            residual[arc ^ flip] -= amount;
            residual[arc ^ flip ^ 1] += amount;
            if (residual[arc ^ flip] <= 0) {
                orphan(node);
            }
        }
        terminal[node] += flip == 1 ? -amount : amount;
        if (terminal[node] == 0) {
            orphan(node);
        }
    }

    private void orphan(int node) {
        parent[node] = ORPHAN;
        orphans.add(node);
    }

    private void adopt(int node) {
        int flip = inSinkTree[node] ? 0 : 1;
        int bestArc = NONE;
        int bestDepth = Integer.MAX_VALUE;
        for (int arc = firstArc[node]; arc != NONE; arc = nextArc[arc]) {
            if (residual[arc ^ flip] > 0 && sameTree(head[arc], node)) {
                int found = rootedDepth(head[arc]);
                if (found < bestDepth) {
                    bestDepth = found;
                    bestArc = arc;
                }
            }
        }
        parent[node] = bestArc;
        if (bestArc != NONE) {
            checked[node] = augmentations;
            depth[node] = bestDepth + 1;
            return;
        }
        for (int arc = firstArc[node]; arc != NONE; arc = nextArc[arc]) {
            int other = head[arc];
            if (sameTree(other, node)) {
                if (residual[arc ^ flip] > 0) {
                    active.add(other);
                }
                if (parent[other] == (arc ^ 1)) {
                    orphan(other);
                }
            }
        }
    }

    private boolean sameTree(int other, int node) {
        return parent[other] != NONE && inSinkTree[other] == inSinkTree[node];
    }

    /** A node's depth, noted along its path for the next search; the largest int if the path ends in an orphan. */
    private int rootedDepth(int from) {
        int found = 0;
        int node = from;
        while (checked[node] != augmentations && parent[node] != TERMINAL) {
            if (parent[node] == ORPHAN) {
                return Integer.MAX_VALUE;
            }
            node = head[parent[node]];
            found++;
        }
        found += parent[node] == TERMINAL ? 1 : depth[node];
        for (int at = from, left = found; at != node; at = head[parent[at]]) {
            checked[at] = augmentations;
            depth[at] = left--;
        }
        return found;
    }
}
