package dev.saccade.engine.internal.kernel;

import static dev.saccade.engine.internal.kernel.Patch.SIDE;

import java.util.Arrays;

/** The kernels as plain loops. */
final class ScalarKernels implements Kernels {
    @Override
    public boolean suitsThisMachine() {
        return true;
    }

    @Override
    public void sumExcess(byte[] before, byte[] now, int first, int rows, int noise, byte[] sums) {
        Arrays.fill(sums, (byte) 0);
        for (int row = 0, start = first; row < rows; row++, start += sums.length) {
            for (int x = 0; x < sums.length; x++) {
                int difference = Math.abs((now[start + x] & 255) - (before[start + x] & 255));
                sums[x] = (byte) Math.min(MAX_EXCESS, sums[x] + Math.max(0, difference - noise));
            }
        }
    }

    @Override
    public void loadPatch(float[] pixels, int corner, int stride, Patch patch) {
        for (int column = 0; column < SIDE; column++) {
            float sumX = 0;
            float sumY = 0;
            float squaresX = 0;
            float squaresY = 0;
            float products = 0;
            for (int row = 0, at = corner + column; row < SIDE; row++, at += stride) {
                float dx = 0.5f * (pixels[at + 1] - pixels[at - 1]);
                float dy = 0.5f * (pixels[at + stride] - pixels[at - stride]);
                patch.pixels[row * SIDE + column] = pixels[at];
                patch.gradientX[row * SIDE + column] = dx;
                patch.gradientY[row * SIDE + column] = dy;
                sumX += dx;
                sumY += dy;
                squaresX += dx * dx;
                squaresY += dy * dy;
                products += dx * dy;
            }
            patch.columnSums[column] = sumX;
            patch.columnSums[SIDE + column] = sumY;
            patch.columnSums[2 * SIDE + column] = squaresX;
            patch.columnSums[3 * SIDE + column] = squaresY;
            patch.columnSums[4 * SIDE + column] = products;
        }
    }

    @Override
    public void comparePatch(
            float[] pixels, int corner, int stride, float right, float down, Patch patch, float[] errors) {
        for (int column = 0; column < SIDE; column++) {
            int at = corner + column;
            float above = pixels[at] + right * (pixels[at + 1] - pixels[at]);
            float sum = 0;
            float squares = 0;
            for (int row = 0; row < SIDE; row++) {
                at += stride;
                float below = pixels[at] + right * (pixels[at + 1] - pixels[at]);
                float error = above + down * (below - above) - patch.pixels[row * SIDE + column];
                errors[row * SIDE + column] = error;
                sum += error;
                squares += error * error;
                above = below;
            }
            patch.columnSums[column] = sum;
            patch.columnSums[SIDE + column] = squares;
        }
    }

    @Override
    public void correlatePatch(Patch patch, float[] errors, float mean) {
        for (int column = 0; column < SIDE; column++) {
            float alongX = 0;
            float alongY = 0;
            for (int row = 0; row < SIDE; row++) {
                float error = errors[row * SIDE + column] - mean;
                alongX += error * patch.gradientX[row * SIDE + column];
                alongY += error * patch.gradientY[row * SIDE + column];
            }
            patch.columnSums[column] = alongX;
            patch.columnSums[SIDE + column] = alongY;
        }
    }

    @Override
    public void spreadPatch(float[] errors, float mean, float x, float y, FlowSums sums, int corner) {
        for (int row = 0; row < SIDE; row++) {
            int first = corner + row * sums.width();
            for (int column = 0; column < SIDE; column++) {
                float weight = 1 / (1 + Math.abs(errors[row * SIDE + column] - mean));
                sums.x()[first + column] += weight * x;
                sums.y()[first + column] += weight * y;
                sums.weights()[first + column] += weight;
            }
        }
    }

    @Override
    public void findOrigins(float[] flowX, float[] flowY, int y, int start, int end, RowOrigins origins) {
        int first = y * origins.x().length;
        for (int x = start; x < end; x++) {
            int rawX = x * RowOrigins.UNIT + toUnits(flowX[first + x]);
            int rawY = y * RowOrigins.UNIT + toUnits(flowY[first + x]);
            origins.x()[x] = Math.max(0, Math.min(origins.lastX(), rawX));
            origins.y()[x] = Math.max(0, Math.min(origins.lastY(), rawY));
        }
    }

    private static int toUnits(float cells) {
        return Float.floatToRawIntBits(cells * RowOrigins.UNIT + RowOrigins.ROUNDER) - RowOrigins.ROUNDER_BITS;
    }

    @Override
    public void describe(byte[][] lab, int y, int start, int end, DescriptorPlanes planes) {
        int from = y * planes.width;
        int to = planes.index(0, y);
        for (int x = start; x < end; x++) {
            planes.set(to + x, (lab[0][from + x] & 255) >> 1, lab[1][from + x], lab[2][from + x]);
        }
    }

    @Override
    public NeighbourSearch neighbourSearch(DescriptorPlanes current, DescriptorPlanes warped) {
        return new ScalarNeighbourSearch(current, warped);
    }

    @Override
    public void topThree(float[] scores, int area, int classes, int first, int count, int[] keys) {
        for (int at = first; at < first + count; at++) {
            int best = ScoreKey.NONE;
            int second = ScoreKey.NONE;
            int third = ScoreKey.NONE;
            for (int id = 0; id < classes; id++) {
                int key = ScoreKey.of(scores[id * area + at], id);
                if (key > third) {
                    third = Math.min(second, key);
                    second = Math.max(second, Math.min(best, key));
                    best = Math.max(best, key);
                }
            }
            keys[at] = best;
            keys[area + at] = second;
            keys[2 * area + at] = third;
        }
    }

    @Override
    public void argmax(
            float[] scores, int area, int classes, int first, int count, float[] bestScores, float[] bestIds) {
        System.arraycopy(scores, first, bestScores, 0, count);
        Arrays.fill(bestIds, 0, count, 0);
        for (int id = 1; id < classes; id++) {
            int start = id * area + first;
            for (int i = 0; i < count; i++) {
                if (scores[start + i] > bestScores[i]) {
                    bestScores[i] = scores[start + i];
                    bestIds[i] = id;
                }
            }
        }
    }
}
