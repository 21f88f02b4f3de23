package dev.saccade.label;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One class's pixels in COCO's compressed run-length encoding (RLE). The pixels are taken column by column, and the
 * counts are the lengths of the runs outside and inside the class in turn, starting outside.
 */
final class CocoRle {
    private final int classId;
    private final int height;
    private final StringBuilder counts = new StringBuilder();
    private int countsWritten;
    private int lastCount;
    private int countBeforeLast;
    /** The position after the last run that was added. A pixel's position is {@code x * height + y}. */
    private int end;

    private int area;
    private int left = Integer.MAX_VALUE;
    private int top = Integer.MAX_VALUE;
    private int right;
    private int bottom;

    private CocoRle(int classId, int height) {
        this.classId = classId;
        this.height = height;
    }

    /** Encodes each class that a mask has, in the order of their ids. The mask has a byte a pixel, row by row. */
    static List<CocoRle> ofEachClass(byte[] mask, int width, int height) {
        int pixels = width * height;
        @Nullable CocoRle[] byClass = new CocoRle[256];
        long[] starts = runStarts(mask, width, height);
        for (int i = 0; i < starts.length; i++) {
            int classId = (int) (starts[i] & 255);
            CocoRle rle = byClass[classId];
            if (rle == null) {
                rle = new CocoRle(classId, height);
                byClass[classId] = rle;
            }
            rle.addRun((int) (starts[i] >> 8), i + 1 < starts.length ? (int) (starts[i + 1] >> 8) : pixels);
        }
        List<CocoRle> present = new ArrayList<>();
        for (CocoRle rle : byClass) {
            if (rle != null) {
                if (rle.end < pixels) {
                    rle.writeCount(pixels - rle.end);
                }
                present.add(rle);
            }
        }
        return present;
    }

    /**
     * Where each run starts, in order, as {@code position << 8 | classId}. Walking down the columns of a large mask would
     * miss the cache at every pixel, so this compares each row with the one above and sorts the differences.
     */
    private static long[] runStarts(byte[] mask, int width, int height) {
        LongStream.Builder starts = LongStream.builder();
        int lastRow = (height - 1) * width;
        for (int x = 0; x < width; x++) {
            if (x == 0 || mask[x] != mask[lastRow + x - 1]) {
                starts.add((((long) x * height) << 8) | (mask[x] & 255));
            }
        }
        int pixels = width * height;
        for (int at = width; at < pixels; at++) {
            int same = Arrays.mismatch(mask, at, pixels, mask, at - width, pixels - width);
            if (same < 0) {
                break;
            }
            at += same;
            long position = (long) (at % width) * height + at / width;
            starts.add((position << 8) | (mask[at] & 255));
        }
        long[] sorted = starts.build().toArray();
        Arrays.sort(sorted);
        return sorted;
    }

    private void addRun(int start, int runEnd) {
        writeCount(start - end);
        writeCount(runEnd - start);
        end = runEnd;
        area += runEnd - start;
        int firstColumn = start / height;
        int lastColumn = (runEnd - 1) / height;
        boolean wraps = lastColumn > firstColumn;
        left = Math.min(left, firstColumn);
        right = lastColumn + 1;
        top = Math.min(top, wraps ? 0 : start % height);
        bottom = Math.max(bottom, wraps ? height : (runEnd - 1) % height + 1);
    }

    /**
     * From the fourth on, a count is stored as its difference from the one two before. That signed number is written
     * five bits at a time, lowest first, as characters from '0' up. A sixth bit says that more follow.
     */
    private void writeCount(int count) {
        int rest = countsWritten++ > 2 ? count - countBeforeLast : count;
        countBeforeLast = lastCount;
        lastCount = count;
        boolean more;
        do {
            int bits = rest & 0x1F;
            rest >>= 5;
            boolean negative = (bits & 0x10) != 0;
            more = rest != (negative ? -1 : 0);
            counts.append((char) ('0' + (more ? bits | 0x20 : bits)));
        } while (more);
    }

    int classId() {
        return classId;
    }

    String counts() {
        return counts.toString();
    }

    /** The number of the class's pixels. */
    int area() {
        return area;
    }

    /** Left, top, width and height. */
    List<Integer> boundingBox() {
        return List.of(left, top, right - left, bottom - top);
    }
}
