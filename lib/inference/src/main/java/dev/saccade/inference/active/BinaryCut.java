package dev.saccade.inference.active;

/**
 * The cheapest division of a graph's nodes into foreground and background, where each node has a preference and each
 * edge a cost for parting its ends (Boykov and Jolly, 2001).
 */
public final class BinaryCut {
    private final MaxFlow flow;

    /** A graph of this many nodes, with no edges or preferences. */
    public BinaryCut(int nodes) {
        flow = new MaxFlow(nodes);
        flow.clear(nodes);
    }

    /** Adds to a node's log-odds of being foreground. */
    public void addLogOdds(int node, float logOdds) {
        if (Float.isNaN(logOdds)) {
            // The search for a cut would never end.
            throw new IllegalArgumentException("the log-odds of node " + node + " are not a number");
        }
        flow.addSinkCost(node, -logOdds);
    }

    /** Adds a cost, not negative, that is paid if the two nodes are parted. */
    public void addEdge(int one, int other, float cost) {
        flow.addEdge(one, other, cost, cost);
    }

    /** Divides the nodes. One that could go either way is background. */
    public void solve() {
        flow.solve();
    }

    /** A node's side, after {@link #solve}. */
    public boolean isForeground(int node) {
        return flow.onSinkSide(node);
    }
}
