package dev.saccade.inference.dense;

/** The inner loops that gain from SIMD. */
interface Kernels {
    /** The Vector API when the JVM was given its module, and plain loops otherwise. */
    Kernels CHOSEN = choose();

    private static Kernels choose() {
        System.Logger log = System.getLogger(Kernels.class.getName());
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            log.log(System.Logger.Level.DEBUG, "Scalar loops: the JVM lacks --add-modules=jdk.incubator.vector");
            return new ScalarKernels();
        }
        try {
            return Class.forName("dev.saccade.inference.dense.VectorKernels")
                    .asSubclass(Kernels.class)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException | LinkageError e) {
            log.log(System.Logger.Level.WARNING, "Scalar loops: the Vector API did not load", e);
            return new ScalarKernels();
        }
    }

    /** The width to give a row of this many values; the padding holds zeros. */
    int rowWidth(int values);

    /** Overwrites rows 1 to {@code rows} of {@code out} with the row plus half of each of its two neighbours. */
    void blur(float[] in, float[] out, int[] neighbours, int rows, int width);

    /** Adds each row of {@code tile}, for points from {@code first}, to the rows of its vertices. */
    void splat(Lattice lattice, int first, int count, float[] tile, float[] table, int width);

    /** Adds to each row of {@code tile} the weighted rows of its point's vertices, times {@code gain}. */
    void slice(Lattice lattice, int first, int count, float[] table, float gain, float[] tile, int width);

    /** Overwrites {@code z} with each point's projection of {@code c + step * (u - phi)} onto the simplex. It may be {@code c}. */
    void project(float[][] c, float step, float[][] u, float[][] phi, float[][] z, int points);

    /** Overwrites {@code y} with each point's softmax of {@code u - phi}. */
    void softmax(float[][] u, float[][] phi, float[][] y, int points);

    /** Adds the dot product of {@code u - s} with {@code z} to {@code sums[0]}, and with itself to {@code sums[1]}. */
    void gap(float[] u, float[] s, float[] z, int points, double[] sums);
}
