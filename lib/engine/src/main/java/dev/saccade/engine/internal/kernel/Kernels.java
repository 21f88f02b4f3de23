package dev.saccade.engine.internal.kernel;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The inner loops that gain from SIMD. Both implementations give the same bits, so a camera's masks do not depend on
 * which one runs. Images are stored row by row.
 */
public interface Kernels {
    /** The Vector API when the JVM was given its module and can compile it for this CPU, and plain loops otherwise. */
    Kernels CHOSEN = choose();

    /** The least width of a grid that these loops take: one vector of its bytes. */
    int MIN_WIDTH = 16;

    /** The value at which {@link #sumExcess} saturates. Twice this still fits in a signed byte. */
    int MAX_EXCESS = 63;

    /**
     * The most pixels to give one call of {@link #topThree} or {@link #argmax}. The JIT compiler optimises a method
     * only after some hundreds of calls, however long each takes, so the calls must be many.
     */
    int SCORE_BATCH = 128;

    private static Kernels choose() {
        Logger log = LoggerFactory.getLogger(Kernels.class);
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            log.debug("Scalar loops: the JVM lacks --add-modules=jdk.incubator.vector");
            return new ScalarKernels();
        }
        try {
            Kernels vector = Class.forName("dev.saccade.engine.internal.kernel.VectorKernels")
                    .asSubclass(Kernels.class)
                    .getDeclaredConstructor()
                    .newInstance();
            if (vector.suitsThisMachine()) {
                return vector;
            }
            log.debug("Scalar loops: the CPU has no 256-bit vectors, or the JVM's optimising compiler is off");
        } catch (ReflectiveOperationException | LinkageError e) {
            log.warn("Scalar loops: the Vector API did not load", e);
        }
        return new ScalarKernels();
    }

    /** False if these loops would be emulated here, which is far slower than plain loops. */
    boolean suitsThisMachine();

    /**
     * Compares a band of rows of two images of unsigned bytes. Overwrites {@code sums} with each column's total of the
     * absolute differences beyond {@code noise}, up to {@link #MAX_EXCESS}.
     *
     * @param first the index of the band's first pixel
     * @param noise from 0 to 127
     * @param sums as long as the images are wide
     */
    void sumExcess(byte[] before, byte[] now, int first, int rows, int noise, byte[] sums);

    /**
     * Overwrites a patch with the pixels from the index {@code corner}, and their central differences dx and dy. Its
     * sums become those of dx, dy, dx², dy² and dx dy.
     */
    void loadPatch(float[] pixels, int corner, int stride, Patch patch);

    /**
     * Samples an image bilinearly, at the fractions {@code right} and {@code down} of a pixel beyond {@code corner},
     * and overwrites {@code errors} with the samples less the patch. The patch's first two sums become those of the
     * errors and of their squares.
     */
    void comparePatch(float[] pixels, int corner, int stride, float right, float down, Patch patch, float[] errors);

    /** Makes the patch's first two sums those of {@code errors - mean} times dx, and times dy. */
    void correlatePatch(Patch patch, float[] errors, float mean);

    /**
     * Adds the displacement (x, y) to the pixels that a patch at {@code corner} covers, each with the weight {@code 1 /
     * (1 + |error - mean|)}.
     */
    void spreadPatch(float[] errors, float mean, float x, float y, FlowSums sums, int corner);

    /**
     * Overwrites the columns from {@code start} to {@code end} of {@code origins}, and perhaps others, with where the
     * flow says that the cells of row {@code y} came from.
     */
    void findOrigins(float[] flowX, float[] flowY, int y, int start, int end, RowOrigins origins);

    /**
     * Overwrites the columns from {@code start} to {@code end} of row {@code y}, and perhaps others of that row, with
     * the values for a frame that is given as Lab planes.
     */
    void describe(byte[][] lab, int y, int start, int end, DescriptorPlanes planes);

    /** A search for the cells of {@code current} in {@code warped}. It reads both planes in place. */
    NeighbourSearch neighbourSearch(DescriptorPlanes current, DescriptorPlanes warped);

    /**
     * Ranks the classes of {@code count} pixels from {@code first}, and overwrites the pixels' places in {@code keys}.
     *
     * @param scores a plane of {@code area} values for each class
     * @param keys three such planes, for the {@link ScoreKey}s of the best, second and third class
     */
    void topThree(float[] scores, int area, int classes, int first, int count, int[] keys);

    /**
     * The same for the best class alone, exactly. Its score and its id overwrite the starts of the two arrays. The
     * first class wins a tie.
     */
    void argmax(float[] scores, int area, int classes, int first, int count, float[] bestScores, float[] bestIds);
}
