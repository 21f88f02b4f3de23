package dev.saccade.inference.dense;

/**
 * The slides' modified filter: {@code s[a] = sum_b K[a,b] ([z[b] >= z[a]] - [z[b] <= z[a]])} in linear time, with
 * the order judged on H levels. Each point splats into its level, the levels blur side by side, and each point
 * slices the mass above its level less the mass below.
 */
final class OrderedFilter {
    private final Table table = new Table();
    private final int levels;
    private byte[] levelOf = new byte[0];

    OrderedFilter(int levels) {
        this.levels = levels;
    }

    /** Sorts the points into levels by {@code z}, from 0 to 1, and says whether any lies above the lowest. */
    boolean order(float[] z, int points) {
        if (levelOf.length < points) {
            levelOf = new byte[points];
        }
        int any = 0;
        for (int a = 0; a < points; a++) {
            int level = Math.min(levels - 1, (int) (z[a] * levels));
            levelOf[a] = (byte) level;
            any |= level;
        }
        return any != 0;
    }

    /**
     * Adds the ordered sums to {@code s}.
     *
     * @param mass what all points splat on each vertex; it spares splatting the lowest level, where most are
     */
    void addTo(float[] s, Lattice lattice, float[] mass) {
        float[] values = table.clear(lattice, levels);
        int width = table.width();
        for (int a = 0; a < lattice.points(); a++) {
            if (levelOf[a] != 0) {
                lattice.splat(a, 1, values, width, levelOf[a]);
            }
        }
        // Summing over levels commutes with the blur, so it is done first, while the mass is at hand.
        for (int vertex = 1; vertex < lattice.rows(); vertex++) {
            int row = vertex * width;

            float above = 0;
            for (int level = levels - 1; level > 0; level--) {
                float here = values[row + level];
                values[row + level] = 2 * above + here - mass[vertex];
                above += here;
            }
            values[row] = above;
        }
        float[] blurred = table.blur(lattice);
        for (int a = 0; a < lattice.points(); a++) {
            s[a] += lattice.slice(a, blurred, width, levelOf[a]);
        }
    }

    /** What all of a lattice's points splat on each vertex. */
    static float[] mass(Lattice lattice) {
        float[] mass = new float[lattice.rows()];
        for (int a = 0; a < lattice.points(); a++) {
            lattice.splat(a, 1, mass, 1, 0);
        }
        return mass;
    }
}
