package dev.saccade.media;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Compresses bytes that are given as runs and are mostly zeros, in time that grows with the number of runs. It keeps
 * the runs that are not zeros, and calls the zeros between two of them a gap. A run or gap is written as a literal and
 * copies of the byte before it. But if an earlier run has the same value and length, one copy may stand for the run and
 * the gaps on both sides of it. A workspace for one thread, for streams of under 2^27 bytes.
 *
 * <p>No comparison of two runs is predictable, so the hot ones are made by arithmetic and not by branches.
 */
final class RunDeflater {
    /** Runs are compressed in batches of this many, so that a noisy mask needs no more memory than a plain one. */
    private static final int MAX_RUNS = 1 << 13;

    private static final int ADLER_MODULUS = 65_521;
    private static final int HASH_SIZE = 1 << 12;
    /** The earlier runs tried for each run. On street masks, one gives 3% more bytes, and four 1% fewer. */
    private static final int MAX_TRIES = 2;

    // The Huffman codes are not known until a block ends, so copies are chosen by these sizes, typical of street masks.
    private static final int LITERAL_BITS = 5;
    private static final int ZERO_LITERAL_BITS = 3;
    private static final int LENGTH_BITS = 9;
    private static final int SHORT_LENGTH_BITS = 7;
    private static final int DISTANCE_SYMBOL_BITS = 4;

    private final DeflateWriter writer = new DeflateWriter();
    /** Each run's {@code length << 8 | value}. Runs are numbered from 1, with an empty one at each end of the batch. */
    private final int[] contents = new int[MAX_RUNS + 2];
    /** Each run's position in the batch. */
    private final int[] starts = new int[MAX_RUNS + 2];
    /** The length of the gap before each run. */
    private final int[] gaps = new int[MAX_RUNS + 2];
    /** For each run, the last one before it whose contents have the same hash, or 0. */
    private final int[] earlier = new int[MAX_RUNS + 1];

    private final int[] latestByHash = new int[HASH_SIZE];
    private int runCount;
    private int batchBytes;
    /** The position in the batch up to which bytes have been written. */
    private int written;
    /** The two halves of the Adler-32 checksum (RFC 1950): one plus all bytes, and the sum of that after each byte. */
    private long sum;

    private long sumOfSums;

    /** Starts a stream. */
    void start() {
        writer.start();
        runCount = 0;
        batchBytes = 0;
        sum = 1;
        sumOfSums = 0;
    }

    /** Adds a byte {@code length} times, which is at least once and at most 2^22 times. */
    void add(int value, int length) {
        if (runCount == MAX_RUNS) {
            compressBatch();
        }
        contents[runCount + 1] = (length << Byte.SIZE) | value;
        starts[runCount + 1] = batchBytes;
        runCount += oneIfAtLeast(value, 1);
        batchBytes += length;
    }

    /** Ends the stream, and returns it in the deflate format. The next stream overwrites it. */
    ByteBuffer finish() {
        compressBatch();
        return writer.finish();
    }

    /** The Adler-32 checksum of the bytes of a finished stream. */
    int checksum() {
        return (int) ((sumOfSums << 16) | sum);
    }

    private void compressBatch() {
        contents[runCount + 1] = 0;
        starts[runCount + 1] = batchBytes;
        updateChecksum();
        indexRuns();
        written = 0;
        for (int run = 1; run <= runCount; run++) {
            if (written < end(run)) {
                writeThrough(run);
            }
        }
        writeRestOf(0, end(runCount), batchBytes);
        runCount = 0;
        batchBytes = 0;
    }

    /** A byte counts in the sum of sums once for each position from its own to the end. */
    private void updateChecksum() {
        long added = 0;
        long twiceWeighted = 0;
        for (int run = 1; run <= runCount; run++) {
            long total = (long) value(run) * length(run);
            added += total;
            twiceWeighted += total * (2L * batchBytes + 1 - starts[run] - end(run));
        }
        sumOfSums = (sumOfSums + batchBytes * sum + twiceWeighted / 2) % ADLER_MODULUS;
        sum = (sum + added) % ADLER_MODULUS;
    }

    private void indexRuns() {
        Arrays.fill(latestByHash, 0);
        for (int run = 1; run <= runCount; run++) {
            int hash = (contents[run] + length(run)) & (HASH_SIZE - 1);
            earlier[run] = latestByHash[hash];
            latestByHash[hash] = run;
            gaps[run] = starts[run] - end(run - 1);
        }
        gaps[runCount + 1] = batchBytes - end(runCount);
    }

    /** Writes what remains of the gap before a run, and of the run. A copy may go on beyond it. */
    private void writeThrough(int run) {
        int start = starts[run];
        int gapStart = start - gaps[run];
        if (start - written > Deflate.MAX_COPY) {
            // Copies of the greatest length are nearly free. What they leave may go into the run's own copy.
            int left = (start - Math.max(written, gapStart + 1)) % Deflate.MAX_COPY;
            writeRestOf(0, gapStart, start - left);
        }
        int source = written <= start && length(run) < Deflate.MAX_COPY ? findBestSource(run) : 0;
        if (source > 0 && gaps[source] < gapToCover(run)) {
            writeRestOf(0, gapStart, start);
        }
        int length = source == 0 ? 0 : Math.min(Deflate.MAX_COPY, matchEnd(run, source) - written);
        if (length >= Deflate.MIN_COPY) {
            writer.copy(length, start - starts[source]);
            written += length;
        } else {
            writeRestOf(0, gapStart, start);
            writeRestOf(value(run), start, end(run));
        }
    }

    /** The zeros that a source needs before it, if the copy is to start with the gap; too many if it cannot. */
    private int gapToCover(int run) {
        int gap = starts[run] - written;
        int impossible = oneIfAtLeast(0, gap) | oneIfAtLeast(gap + length(run), Deflate.MAX_COPY);
        return gap + (impossible << 30);
    }

    /** The earlier run from which a copy saves the most bits, or 0 if none saves any. */
    private int findBestSource(int run) {
        int gapBefore = gapToCover(run);
        int gapBeforeBits = LENGTH_BITS + ZERO_LITERAL_BITS * oneIfAtLeast(gapBefore, gaps[run]);
        // Any copy replaces the run's own bits, and the literal that starts the next gap.
        int runBits = Math.min(length(run) * LITERAL_BITS, LITERAL_BITS + SHORT_LENGTH_BITS) + ZERO_LITERAL_BITS;
        // The bits saved, above the source's number.
        int best = 0;
        for (int tries = 0, source = earlier[run]; tries < MAX_TRIES; tries++, source = earlier[source]) {
            int distance = starts[run] - starts[source];
            int coversBefore = oneIfAtLeast(gaps[source], gapBefore);
            int gapAfter = Math.min(gaps[run + 1], Deflate.MAX_COPY - length(run) - coversBefore * gapBefore);
            int coversAfter = oneIfAtLeast(gaps[source + 1], gapAfter);
            int copyBits = LENGTH_BITS + DISTANCE_SYMBOL_BITS + 30 - Integer.numberOfLeadingZeros(distance);
            int saved = coversBefore * gapBeforeBits + runBits + coversAfter * LENGTH_BITS - copyBits;
            int usable =
                    oneIfAtLeast(0, contents[run] ^ contents[source]) & oneIfAtLeast(Deflate.MAX_DISTANCE, distance);
            best = Math.max(best, ((usable * saved) << Short.SIZE) + source);
        }
        return (best & 0xFFFF) * oneIfAtLeast(best >> Short.SIZE, 1);
    }

    /** The position up to which the bytes from a run are known to equal those from its source. */
    private int matchEnd(int run, int source) {
        int own = run + 1;
        int other = source + 1;
        while (gaps[own] == gaps[other]
                && contents[own] == contents[other]
                && starts[own] - written < Deflate.MAX_COPY) {
            own++;
            other++;
        }
        return end(own - 1) + Math.min(gaps[own], gaps[other]);
    }

    /** Writes whatever remains of the bytes from {@code start} to {@code end}, which all have one value. */
    private void writeRestOf(int value, int start, int end) {
        if (written == start && start < end) {
            writer.literal(value);
            written++;
        }
        while (end - written >= Deflate.MIN_COPY) {
            int length = Math.min(end - written, Deflate.MAX_COPY);
            writer.copy(length, 1);
            written += length;
        }
        for (; written < end; written++) {
            writer.literal(value);
        }
    }

    private int value(int run) {
        return contents[run] & 255;
    }

    private int length(int run) {
        return contents[run] >> Byte.SIZE;
    }

    private int end(int run) {
        return starts[run] + length(run);
    }

    private static int oneIfAtLeast(int number, int bound) {
        return (bound - number - 1) >>> 31;
    }
}
