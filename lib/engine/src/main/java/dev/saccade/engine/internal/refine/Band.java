package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * Divides an observation into square tiles, numbered row by row, and marks those that polish uses. A workspace for one
 * thread.
 */
final class Band {
    /** What polish does with a tile. */
    enum Role {
        /** Nothing. */
        OUTSIDE,
        /** It lies beside an edge's tile. Its cells keep their classes, and show which colours those have. */
        CONTEXT,
        /** It holds a class edge, or nearly does. Its uncertain cells may change. */
        EDGE
    }

    private Role[] roles = new Role[0];
    /** The tile column of each cell column, which is also the tile row of each cell row. */
    private int[] tileOf = new int[0];

    private int side;
    private int columns;
    private int rows;

    /** Marks the tiles around these edges. {@code tileSide} is in cells. */
    void mark(ClassEdges edges, Size size, int tileSide) {
        layOut(size, tileSide);
        for (int edge = 0; edge < edges.count(); edge++) {
            int left = tileOf[Math.max(0, edges.x(edge) - 1)];
            int right = tileOf[Math.min(size.width() - 1, edges.x(edge) + 2)];
            int top = tileOf[Math.max(0, edges.y(edge) - 1)] * columns;
            int bottom = tileOf[Math.min(size.height() - 1, edges.y(edge) + 2)] * columns;
            markEdge(top + left);
            markEdge(top + right);
            markEdge(bottom + left);
            markEdge(bottom + right);
        }
    }

    private void layOut(Size size, int tileSide) {
        side = tileSide;
        columns = (size.width() + side - 1) / side;
        rows = (size.height() + side - 1) / side;
        if (roles.length < columns * rows) {
            roles = new Role[columns * rows];
        }
        Arrays.fill(roles, 0, columns * rows, Role.OUTSIDE);
        int length = Math.max(size.width(), size.height());
        if (tileOf.length < length) {
            tileOf = new int[length];
        }
        for (int i = 0; i < length; i++) {
            tileOf[i] = i / side;
        }
    }

    private void markEdge(int tile) {
        if (roles[tile] == Role.EDGE) {
            return;
        }
        roles[tile] = Role.EDGE;
        int column = tile % columns;
        int row = tile / columns;
        for (int y = Math.max(0, row - 1); y <= Math.min(rows - 1, row + 1); y++) {
            for (int near = firstNear(column, y); near < endNear(column, y); near++) {
                if (roles[near] == Role.OUTSIDE) {
                    roles[near] = Role.CONTEXT;
                }
            }
        }
    }

    /** The first tile of a row that is at most one column from this one. */
    int firstNear(int column, int row) {
        return row * columns + Math.max(0, column - 1);
    }

    /** The tile just past the last such tile. */
    int endNear(int column, int row) {
        return row * columns + Math.min(columns, column + 2);
    }

    Role role(int tile) {
        return roles[tile];
    }

    /** A tile's side in cells. */
    int side() {
        return side;
    }

    int columns() {
        return columns;
    }

    int rows() {
        return rows;
    }
}
