package dev.saccade.media;

import java.util.Arrays;

/** A canonical Huffman code for the symbols of one deflate block (RFC 1951, section 3.2.2). A workspace. */
final class HuffmanCode {
    private static final int SYMBOL_BITS = 9;

    private final int maxLength;
    private final int[] counts;
    private final int[] lengths;
    /** Each symbol's bits in the order in which they are written: the first is the lowest. */
    private final int[] codes;

    /** The symbols in use, each under its count, in ascending order. */
    private final int[] leaves;
    /** The tree's nodes: first the leaves, then the inner nodes in the order in which they were made. */
    private final int[] weights;

    private final int[] parents;
    private final int[] depths;

    /** For at most 512 symbols, which are counted fewer than 4 million times each. */
    HuffmanCode(int symbols, int maxLength) {
        this.maxLength = maxLength;
        counts = new int[symbols];
        lengths = new int[symbols];
        codes = new int[symbols];
        leaves = new int[symbols];
        weights = new int[2 * symbols];
        parents = new int[2 * symbols];
        depths = new int[2 * symbols];
    }

    /** Counts one use of a symbol. */
    void count(int symbol) {
        counts[symbol]++;
    }

    /** Makes the code for the symbols that have been counted, and clears the counts. */
    void build() {
        // Decoders want a complete code, and that takes two symbols.
        counts[0] = Math.max(1, counts[0]);
        counts[1] = Math.max(1, counts[1]);
        int used = 0;
        for (int symbol = 0; symbol < counts.length; symbol++) {
            if (counts[symbol] > 0) {
                leaves[used++] = (counts[symbol] << SYMBOL_BITS) | symbol;
            }
        }
        Arrays.sort(leaves, 0, used);
        // Counting the rarest symbols as more common makes the tree shallower, and at last balanced.
        int minWeight = 1;
        while (buildTree(used, minWeight) > maxLength) {
            minWeight *= 2;
        }
        Arrays.fill(lengths, 0);
        for (int leaf = 0; leaf < used; leaf++) {
            lengths[leaves[leaf] & ((1 << SYMBOL_BITS) - 1)] = depths[leaf];
        }
        assignCodes(lengths, codes);
        Arrays.fill(counts, 0);
    }

    /** Joins the two lightest nodes until one is left, and returns the depth of the deepest leaf. */
    private int buildTree(int used, int minWeight) {
        for (int leaf = 0; leaf < used; leaf++) {
            weights[leaf] = Math.max(minWeight, leaves[leaf] >>> SYMBOL_BITS);
        }
        int root = 2 * used - 2;
        int nextLeaf = 0;
        int nextInner = used;
        for (int node = used; node <= root; node++) {
            weights[node] = 0;
            for (int side = 0; side < 2; side++) {
                boolean takeLeaf = nextLeaf < used && (nextInner == node || weights[nextLeaf] <= weights[nextInner]);
                int child = takeLeaf ? nextLeaf++ : nextInner++;
                weights[node] += weights[child];
                parents[child] = node;
            }
        }
        depths[root] = 0;
        for (int node = root - 1; node >= 0; node--) {
            depths[node] = depths[parents[node]] + 1;
        }
        return depths[0];
    }

    /** Overwrites {@code codes} with the canonical code that has these lengths, each with its first bit lowest. */
    private static void assignCodes(int[] lengths, int[] codes) {
        int[] ofLength = new int[Deflate.MAX_CODE_BITS + 1];
        for (int length : lengths) {
            if (length > 0) {
                ofLength[length]++;
            }
        }
        int[] next = new int[Deflate.MAX_CODE_BITS + 1];
        for (int length = 1; length < next.length; length++) {
            next[length] = 2 * (next[length - 1] + ofLength[length - 1]);
        }
        for (int symbol = 0; symbol < lengths.length; symbol++) {
            if (lengths[symbol] > 0) {
                codes[symbol] = Integer.reverse(next[lengths[symbol]]++) >>> (Integer.SIZE - lengths[symbol]);
            }
        }
    }

    /** The number of a symbol's bits; 0 if it is not in use. */
    int length(int symbol) {
        return lengths[symbol];
    }

    /** A symbol's bits, with the first lowest. */
    int code(int symbol) {
        return codes[symbol];
    }

    /** One more than the highest symbol in use. */
    int usedSymbols() {
        int end = lengths.length;
        while (lengths[end - 1] == 0) {
            end--;
        }
        return end;
    }
}
