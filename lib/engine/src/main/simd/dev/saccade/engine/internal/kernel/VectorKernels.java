package dev.saccade.engine.internal.kernel;

import static dev.saccade.engine.internal.kernel.Patch.SIDE;
import static dev.saccade.engine.internal.kernel.Vectors.BYTES;
import static dev.saccade.engine.internal.kernel.Vectors.FLOATS;
import static dev.saccade.engine.internal.kernel.Vectors.INTS;
import static dev.saccade.engine.internal.kernel.Vectors.SHORTS;
import static dev.saccade.engine.internal.kernel.Vectors.bitsOf;
import static dev.saccade.engine.internal.kernel.Vectors.exact;
import static dev.saccade.engine.internal.kernel.Vectors.load;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;

/**
 * The loops of {@link ScalarKernels} on the Vector API, with the same operations in the same order.
 *
 * <p>Vector code is very slow until the optimising compiler has compiled it, and a branch that is first taken later
 * throws that work away. So no loop here has a scalar tail: its last vector overlaps the one before.
 */
final class VectorKernels implements Kernels {
    /** Each lane's column within a vector, in the units of {@link RowOrigins}. */
    private static final int[] LANE_POSITIONS =
            IntVector.zero(INTS).addIndex(RowOrigins.UNIT).toArray();

    private final ScalarKernels scalar = new ScalarKernels();

    @Override
    public boolean suitsThisMachine() {
        // HotSpot says so when it runs without its optimising compiler.
        String mode = System.getProperty("java.vm.info", "");
        return IntVector.SPECIES_PREFERRED.length() >= INTS.length()
                && !mode.contains("emulated-client")
                && !mode.contains("interpreted");
    }

    @Override
    public void sumExcess(byte[] before, byte[] now, int first, int rows, int noise, byte[] sums) {
        // The API's bytes are signed. With its top bit flipped, an unsigned byte sorts as a signed one.
        ByteVector topBit = exact(ByteVector.broadcast(BYTES, Byte.MIN_VALUE));
        ByteVector floor = exact(topBit.add((byte) noise));
        ByteVector ceiling = exact(floor.add((byte) MAX_EXCESS));
        for (int next = 0; next < sums.length; next += BYTES.length()) {
            int x = Math.min(next, sums.length - BYTES.length());
            ByteVector sum = ByteVector.zero(BYTES);
            for (int row = 0, at = first + x; row < rows; row++, at += sums.length) {
                ByteVector one = exact(load(before, at).add(topBit));
                ByteVector other = exact(load(now, at).add(topBit));
                ByteVector difference = exact(one.max(other).sub(one.min(other)).add(topBit));
                sum = exact(sum)
                        .add(difference.max(floor).min(ceiling).sub(floor))
                        .min((byte) MAX_EXCESS);
            }
            exact(sum).intoArray(sums, x);
        }
    }

    @Override
    public void loadPatch(float[] pixels, int corner, int stride, Patch patch) {
        FloatVector sumX = FloatVector.zero(FLOATS);
        FloatVector sumY = sumX;
        FloatVector squaresX = sumX;
        FloatVector squaresY = sumX;
        FloatVector products = sumX;
        for (int row = 0, at = corner; row < SIDE; row++, at += stride) {
            FloatVector dx = load(pixels, at + 1).sub(load(pixels, at - 1)).mul(0.5f);
            FloatVector dy =
                    load(pixels, at + stride).sub(load(pixels, at - stride)).mul(0.5f);
            load(pixels, at).intoArray(patch.pixels, row * SIDE);
            dx.intoArray(patch.gradientX, row * SIDE);
            dy.intoArray(patch.gradientY, row * SIDE);
            sumX = exact(sumX).add(dx);
            sumY = exact(sumY).add(dy);
            squaresX = exact(squaresX).add(dx.mul(dx));
            squaresY = exact(squaresY).add(dy.mul(dy));
            products = exact(products).add(dx.mul(dy));
        }
        exact(sumX).intoArray(patch.columnSums, 0);
        exact(sumY).intoArray(patch.columnSums, SIDE);
        exact(squaresX).intoArray(patch.columnSums, 2 * SIDE);
        exact(squaresY).intoArray(patch.columnSums, 3 * SIDE);
        exact(products).intoArray(patch.columnSums, 4 * SIDE);
    }

    @Override
    public void comparePatch(
            float[] pixels, int corner, int stride, float right, float down, Patch patch, float[] errors) {
        FloatVector left = load(pixels, corner);
        FloatVector above = left.add(load(pixels, corner + 1).sub(left).mul(right));
        FloatVector sum = FloatVector.zero(FLOATS);
        FloatVector squares = sum;
        for (int row = 0, at = corner + stride; row < SIDE; row++, at += stride) {
            left = load(pixels, at);
            FloatVector below = left.add(load(pixels, at + 1).sub(left).mul(right));
            FloatVector error = exact(above).add(below.sub(above).mul(down)).sub(load(patch.pixels, row * SIDE));
            error.intoArray(errors, row * SIDE);
            sum = exact(sum).add(error);
            squares = exact(squares).add(error.mul(error));
            above = below;
        }
        exact(sum).intoArray(patch.columnSums, 0);
        exact(squares).intoArray(patch.columnSums, SIDE);
    }

    @Override
    public void correlatePatch(Patch patch, float[] errors, float mean) {
        FloatVector alongX = FloatVector.zero(FLOATS);
        FloatVector alongY = alongX;
        for (int at = 0; at < Patch.AREA; at += SIDE) {
            FloatVector error = load(errors, at).sub(mean);
            alongX = exact(alongX).add(error.mul(load(patch.gradientX, at)));
            alongY = exact(alongY).add(error.mul(load(patch.gradientY, at)));
        }
        exact(alongX).intoArray(patch.columnSums, 0);
        exact(alongY).intoArray(patch.columnSums, SIDE);
    }

    @Override
    public void spreadPatch(float[] errors, float mean, float x, float y, FlowSums sums, int corner) {
        FloatVector one = exact(FloatVector.broadcast(FLOATS, 1f));
        for (int row = 0, at = corner; row < SIDE; row++, at += sums.width()) {
            FloatVector weight =
                    exact(one.div(one.add(load(errors, row * SIDE).sub(mean).abs())));
            load(sums.x(), at).add(weight.mul(x)).intoArray(sums.x(), at);
            load(sums.y(), at).add(weight.mul(y)).intoArray(sums.y(), at);
            load(sums.weights(), at).add(weight).intoArray(sums.weights(), at);
        }
    }

    @Override
    public void findOrigins(float[] flowX, float[] flowY, int y, int start, int end, RowOrigins origins) {
        int width = origins.x().length;
        for (int next = start; next < end; next += INTS.length()) {
            int x = Math.min(next, width - INTS.length());
            IntVector rawX = bitsOf(load(flowX, y * width + x)
                            .mul((float) RowOrigins.UNIT)
                            .add(RowOrigins.ROUNDER))
                    .add(x * RowOrigins.UNIT - RowOrigins.ROUNDER_BITS)
                    .add(load(LANE_POSITIONS, 0));
            IntVector rawY = bitsOf(load(flowY, y * width + x)
                            .mul((float) RowOrigins.UNIT)
                            .add(RowOrigins.ROUNDER))
                    .add(y * RowOrigins.UNIT - RowOrigins.ROUNDER_BITS);
            rawX.min(origins.lastX()).max(0).intoArray(origins.x(), x);
            rawY.min(origins.lastY()).max(0).intoArray(origins.y(), x);
        }
    }

    @Override
    public void describe(byte[][] lab, int y, int start, int end, DescriptorPlanes planes) {
        int from = y * planes.width;
        int to = planes.index(0, y);
        halve(lab[0], from, planes.lightness, to, start, end, planes.width);
        stretch(lab[1], from, planes.red, to, start, end, planes.width);
        stretch(lab[2], from, planes.yellow, to, start, end, planes.width);
    }

    private static void halve(byte[] in, int from, short[] out, int to, int start, int end, int width) {
        for (int next = start; next < end; next += SHORTS.length()) {
            int x = Math.min(next, width - SHORTS.length());
            ((ShortVector) load(in, from + x).convertShape(VectorOperators.B2S, SHORTS, 0))
                    .lanewise(VectorOperators.ASHR, 1)
                    .and((short) 127)
                    .intoArray(out, to + x);
        }
    }

    private static void stretch(byte[] in, int from, short[] out, int to, int start, int end, int width) {
        for (int next = start; next < end; next += SHORTS.length()) {
            int x = Math.min(next, width - SHORTS.length());
            ByteVector centred = load(in, from + x).add(Byte.MIN_VALUE);
            ((ShortVector) centred.convertShape(VectorOperators.B2S, SHORTS, 0))
                    .mul((short) DescriptorPlanes.COLOUR_GAIN)
                    .add((short) 64)
                    .min((short) 127)
                    .max((short) 0)
                    .intoArray(out, to + x);
        }
    }

    @Override
    public NeighbourSearch neighbourSearch(DescriptorPlanes current, DescriptorPlanes warped) {
        return new VectorNeighbourSearch(current, warped);
    }

    @Override
    public void topThree(float[] scores, int area, int classes, int first, int count, int[] keys) {
        if (count < INTS.length()) {
            scalar.topThree(scores, area, classes, first, count, keys);
        } else {
            topThreeOfWholeVectors(scores, area, classes, first, count, keys);
        }
    }

    private static void topThreeOfWholeVectors(
            float[] scores, int area, int classes, int first, int count, int[] keys) {
        for (int next = 0; next < count; next += INTS.length()) {
            int at = first + Math.min(next, count - INTS.length());
            IntVector best = IntVector.broadcast(INTS, ScoreKey.NONE);
            IntVector second = best;
            IntVector third = best;
            for (int id = 0; id < classes; id++) {
                IntVector bits = bitsOf(load(scores, id * area + at));
                IntVector key = bits.lanewise(VectorOperators.ASHR, 31)
                        .and(ScoreKey.MAGNITUDE_BITS)
                        .lanewise(VectorOperators.XOR, bits)
                        .or(ScoreKey.CLASS_BITS)
                        .sub(id);
                third = exact(third).max(exact(second).min(key));
                second = exact(second).max(exact(best).min(key));
                best = exact(best).max(key);
            }
            exact(best).intoArray(keys, at);
            exact(second).intoArray(keys, area + at);
            exact(third).intoArray(keys, 2 * area + at);
        }
    }

    @Override
    public void argmax(
            float[] scores, int area, int classes, int first, int count, float[] bestScores, float[] bestIds) {
        if (count < FLOATS.length()) {
            scalar.argmax(scores, area, classes, first, count, bestScores, bestIds);
        } else {
            argmaxOfWholeVectors(scores, area, classes, first, count, bestScores, bestIds);
        }
    }

    private static void argmaxOfWholeVectors(
            float[] scores, int area, int classes, int first, int count, float[] bestScores, float[] bestIds) {
        for (int next = 0; next < count; next += FLOATS.length()) {
            int i = Math.min(next, count - FLOATS.length());
            FloatVector bestScore = load(scores, first + i);
            FloatVector bestId = FloatVector.zero(FLOATS);
            for (int id = 1; id < classes; id++) {
                FloatVector score = load(scores, id * area + first + i);
                VectorMask<Float> better = score.compare(VectorOperators.GT, bestScore);
                bestScore = exact(bestScore).blend(score, better);
                bestId = exact(bestId).blend((float) id, better);
            }
            exact(bestScore).intoArray(bestScores, i);
            exact(bestId).intoArray(bestIds, i);
        }
    }
}
