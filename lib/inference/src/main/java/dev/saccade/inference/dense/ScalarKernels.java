package dev.saccade.inference.dense;

/** Plain loops: the fallback, and the twin that the SIMD loops are tested against. */
final class ScalarKernels implements Kernels {
    @Override
    public int rowWidth(int values) {
        // Whole groups of four, which the blur unrolls: a loop over so few would spend longer starting than running.
        return values == 1 ? 1 : (values + 3) & ~3;
    }

    @Override
    public void blur(float[] in, float[] out, int[] neighbours, int rows, int width) {
        for (int row = 1; width == 1 && row <= rows; row++) {
            out[row] = in[row] + 0.5f * (in[neighbours[2 * row]] + in[neighbours[2 * row + 1]]);
        }
        for (int i = 0; i + 3 < width; i += 4) {
            for (int row = 1; row <= rows; row++) {
                int here = row * width + i;
                int before = neighbours[2 * row] * width + i;
                int after = neighbours[2 * row + 1] * width + i;
                out[here] = in[here] + 0.5f * (in[before] + in[after]);
                out[here + 1] = in[here + 1] + 0.5f * (in[before + 1] + in[after + 1]);
                out[here + 2] = in[here + 2] + 0.5f * (in[before + 2] + in[after + 2]);
                out[here + 3] = in[here + 3] + 0.5f * (in[before + 3] + in[after + 3]);
            }
        }
    }

    @Override
    public void splat(Lattice lattice, int first, int count, float[] tile, float[] table, int width) {
        int corners = lattice.corners();
        int[] vertexOf = lattice.vertexOf();
        float[] shares = lattice.shares();
        for (int point = 0, at = first * corners; point < count; point++) {
            for (int corner = 0; corner < corners; corner++, at++) {
                int row = vertexOf[at] * width;
                float share = shares[at];
                for (int i = 0; i < width; i++) {
                    table[row + i] += share * tile[point * width + i];
                }
            }
        }
    }

    @Override
    public void slice(Lattice lattice, int first, int count, float[] table, float gain, float[] tile, int width) {
        int corners = lattice.corners();
        int[] vertexOf = lattice.vertexOf();
        float[] shares = lattice.shares();
        for (int point = 0, at = first * corners; point < count; point++) {
            for (int corner = 0; corner < corners; corner++, at++) {
                int row = vertexOf[at] * width;
                float share = gain * shares[at];
                for (int i = 0; i < width; i++) {
                    tile[point * width + i] += share * table[row + i];
                }
            }
        }
    }

    @Override
    public void project(float[][] c, float step, float[][] u, float[][] phi, float[][] z, int points) {
        project(c, step, u, phi, z, 0, points);
    }

    /** Michelot's method: the threshold only rises, and is final after at most one round a label. */
    static void project(float[][] c, float step, float[][] u, float[][] phi, float[][] z, int from, int to) {
        float[] v = new float[z.length];
        for (int a = from; a < to; a++) {
            float top = -Float.MAX_VALUE;
            for (int i = 0; i < v.length; i++) {
                v[i] = c[i][a] + step * (u[i][a] - phi[i][a]);
                top = Math.max(top, v[i]);
            }
            // Measured from the largest value, so that a huge one does not swallow the 1.
            float threshold = -1;
            for (int round = 0; round < v.length; round++) {
                float sum = -1;
                float count = 0;
                for (float value : v) {
                    if (value - top > threshold) {
                        sum += value - top;
                        count++;
                    }
                }
                if (sum / count <= threshold) {
                    break;
                }
                threshold = sum / count;
            }
            for (int i = 0; i < v.length; i++) {
                z[i][a] = Math.max(0, v[i] - top - threshold);
            }
        }
    }

    @Override
    public void softmax(float[][] u, float[][] phi, float[][] y, int points) {
        softmax(u, phi, y, 0, points);
    }

    static void softmax(float[][] u, float[][] phi, float[][] y, int from, int to) {
        for (int a = from; a < to; a++) {
            float top = -Float.MAX_VALUE;
            for (int i = 0; i < y.length; i++) {
                top = Math.max(top, u[i][a] - phi[i][a]);
            }
            float sum = 0;
            for (int i = 0; i < y.length; i++) {
                y[i][a] = (float) Math.exp(Math.max(LEAST_EXPONENT, u[i][a] - phi[i][a] - top));
                sum += y[i][a];
            }
            for (float[] plane : y) {
                plane[a] /= sum;
            }
        }
    }

    /** Keeps probabilities clear of denormal numbers, on which a CPU crawls. */
    static final float LEAST_EXPONENT = -40;

    @Override
    public void gap(float[] u, float[] s, float[] z, int points, double[] sums) {
        gap(u, s, z, 0, points, sums);
    }

    static void gap(float[] u, float[] s, float[] z, int from, int to, double[] sums) {
        double gap = 0;
        double squares = 0;
        for (int a = from; a < to; a++) {
            float difference = u[a] - s[a];
            gap += difference * z[a];
            squares += difference * difference;
        }
        sums[0] += gap;
        sums[1] += squares;
    }
}
