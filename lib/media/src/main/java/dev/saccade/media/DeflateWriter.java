package dev.saccade.media;

import static dev.saccade.media.Deflate.DYNAMIC_CODES;
import static dev.saccade.media.Deflate.MANY_ZEROS;
import static dev.saccade.media.Deflate.MAX_ZEROS;
import static dev.saccade.media.Deflate.MIN_ZEROS;
import static dev.saccade.media.Deflate.ZEROS_EXTRA_BITS;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Writes literals and copies as deflate blocks, each with Huffman codes made for it (RFC 1951, section 3.2.7). A
 * workspace for one thread.
 */
final class DeflateWriter {
    /** A block's header takes about 50 bytes. Masks are smallest with blocks of a few thousand tokens. */
    private static final int MAX_BLOCK_TOKENS = 4096;
    /** A copy has two codes and up to 18 extra bits. */
    private static final int MAX_TOKEN_BYTES = 5;

    private static final int MAX_HEADER_BYTES = 512;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /*
     * A token's first part is a literal byte, or 256 plus a copy's length. A literal's distance symbol is NO_DISTANCE,
     * which has no bits, so that both kinds of token are written alike.
     *
     * bits   27-15                   14-10             9-0
     *        distance's extra bits   distance symbol   first part
     */
    private static final int FIRST_PART_BITS = 10;
    private static final int FIRST_PART_MASK = (1 << FIRST_PART_BITS) - 1;
    private static final int DISTANCE_SYMBOL_BITS = 5;
    private static final int NO_DISTANCE = (1 << DISTANCE_SYMBOL_BITS) - 1;
    /** The symbol of each first part. */
    private static final int[] SYMBOLS = IntStream.rangeClosed(0, Deflate.END_OF_BLOCK + Deflate.MAX_COPY)
            .map(part -> part < Deflate.END_OF_BLOCK + Deflate.MIN_COPY
                    ? Math.min(part, Deflate.END_OF_BLOCK)
                    : Deflate.lengthSymbol(part - Deflate.END_OF_BLOCK))
            .toArray();

    private final HuffmanCode symbolCode = new HuffmanCode(Deflate.LITERAL_AND_LENGTH_SYMBOLS, Deflate.MAX_CODE_BITS);
    private final HuffmanCode distanceCode = new HuffmanCode(Deflate.DISTANCE_SYMBOLS, Deflate.MAX_CODE_BITS);
    private final HuffmanCode headerCode = new HuffmanCode(Deflate.HEADER_SYMBOLS, Deflate.MAX_HEADER_CODE_BITS);
    /** The block's bits for each first part, extra bits included, and their number. */
    private final int[] firstPartBits = new int[SYMBOLS.length];

    private final int[] firstPartLengths = new int[SYMBOLS.length];
    /** The block's code for each distance symbol, its length, and its length with the extra bits. */
    private final int[] distanceBits = new int[NO_DISTANCE + 1];

    private final int[] distanceLengths = new int[NO_DISTANCE + 1];
    private final int[] distanceTotalLengths = new int[NO_DISTANCE + 1];
    private final int[] header = new int[Deflate.LITERAL_AND_LENGTH_SYMBOLS + Deflate.DISTANCE_SYMBOLS];

    /** With room for the end of the block. */
    private final int[] tokens = new int[MAX_BLOCK_TOKENS + 1];

    private int tokenCount;
    private byte[] out = new byte[1 << 16];
    private int fullBytes;
    /** The bits of the next byte, which is not yet full. */
    private long pendingBits;

    private int pendingCount;

    /** Starts a stream. */
    void start() {
        fullBytes = 0;
        pendingBits = 0;
        pendingCount = 0;
    }

    void literal(int value) {
        symbolCode.count(value);
        add((NO_DISTANCE << FIRST_PART_BITS) | value);
    }

    void copy(int length, int distance) {
        int firstPart = Deflate.END_OF_BLOCK + length;
        int distanceSymbol = Deflate.distanceSymbol(distance);
        int extra = distance - Deflate.distanceBase(distanceSymbol);
        symbolCode.count(SYMBOLS[firstPart]);
        distanceCode.count(distanceSymbol);
        add((((extra << DISTANCE_SYMBOL_BITS) | distanceSymbol) << FIRST_PART_BITS) | firstPart);
    }

    private void add(int token) {
        tokens[tokenCount++] = token;
        if (tokenCount == MAX_BLOCK_TOKENS) {
            writeBlock(/* last= */ false);
        }
    }

    /** Ends the stream, and returns its bytes. The next stream overwrites them. */
    ByteBuffer finish() {
        writeBlock(/* last= */ true);
        put(0, Byte.SIZE - 1);
        return ByteBuffer.wrap(out, 0, fullBytes);
    }

    private void writeBlock(boolean last) {
        if (out.length - fullBytes < MAX_HEADER_BYTES + MAX_TOKEN_BYTES * tokens.length) {
            out = Arrays.copyOf(out, 2 * out.length);
        }
        symbolCode.count(Deflate.END_OF_BLOCK);
        tokens[tokenCount++] = (NO_DISTANCE << FIRST_PART_BITS) | Deflate.END_OF_BLOCK;
        symbolCode.build();
        distanceCode.build();
        put(last ? 1 : 0, 1);
        put(DYNAMIC_CODES, 2);
        writeCodes();
        fillTables();
        writeTokens();
        tokenCount = 0;
    }

    /** Writes the length of each symbol's code, from which a decoder makes the same codes. */
    private void writeCodes() {
        int symbols = symbolCode.usedSymbols();
        int distances = distanceCode.usedSymbols();
        int count = listLengths(distanceCode, listLengths(symbolCode, 0));
        for (int i = 0; i < count; i++) {
            headerCode.count(Math.min(header[i], MANY_ZEROS));
        }
        headerCode.build();
        put(symbols - (Deflate.END_OF_BLOCK + 1), 5);
        put(distances - 1, 5);
        put(Deflate.HEADER_SYMBOLS - 4, 4);
        for (int symbol : Deflate.HEADER_ORDER) {
            put(headerCode.length(symbol), 3);
        }
        for (int i = 0; i < count; i++) {
            int symbol = Math.min(header[i], MANY_ZEROS);
            put(headerCode.code(symbol), headerCode.length(symbol));
            if (symbol == MANY_ZEROS) {
                put(header[i] - MANY_ZEROS, ZEROS_EXTRA_BITS);
            }
        }
    }

    /**
     * Adds a code's lengths to {@code header} from the index {@code count}, and returns the new count. Many zeros in a
     * row become one entry: {@link Deflate#MANY_ZEROS} plus its extra bits.
     */
    private int listLengths(HuffmanCode code, int count) {
        for (int symbol = 0, end = code.usedSymbols(); symbol < end; ) {
            int zeros = 0;
            while (zeros < MAX_ZEROS && code.length(symbol + zeros) == 0) {
                zeros++;
            }
            header[count++] = zeros >= MIN_ZEROS ? MANY_ZEROS + zeros - MIN_ZEROS : code.length(symbol);
            symbol += zeros >= MIN_ZEROS ? zeros : 1;
        }
        return count;
    }

    private void fillTables() {
        for (int part = 0; part < SYMBOLS.length; part++) {
            int symbol = SYMBOLS[part];
            firstPartBits[part] = symbolCode.code(symbol);
            firstPartLengths[part] = symbolCode.length(symbol);
            if (symbol > Deflate.END_OF_BLOCK) {
                int extra = part - Deflate.END_OF_BLOCK - Deflate.lengthBase(symbol);
                firstPartBits[part] |= extra << symbolCode.length(symbol);
                firstPartLengths[part] += Deflate.lengthExtraBits(symbol);
            }
        }
        for (int symbol = 0; symbol < Deflate.DISTANCE_SYMBOLS; symbol++) {
            distanceBits[symbol] = distanceCode.code(symbol);
            distanceLengths[symbol] = distanceCode.length(symbol);
            distanceTotalLengths[symbol] = distanceCode.length(symbol) + Deflate.distanceExtraBits(symbol);
        }
    }

    private void writeTokens() {
        for (int i = 0; i < tokenCount; i++) {
            int part = tokens[i] & FIRST_PART_MASK;
            int symbol = (tokens[i] >> FIRST_PART_BITS) & NO_DISTANCE;
            int extra = tokens[i] >> (FIRST_PART_BITS + DISTANCE_SYMBOL_BITS);
            long distance = distanceBits[symbol] | ((long) extra << distanceLengths[symbol]);
            put(
                    firstPartBits[part] | (distance << firstPartLengths[part]),
                    firstPartLengths[part] + distanceTotalLengths[symbol]);
        }
    }

    /** Writes up to 56 bits, the lowest first. */
    private void put(long bits, int count) {
        pendingBits |= bits << pendingCount;
        pendingCount += count;
        LONGS.set(out, fullBytes, pendingBits);
        fullBytes += pendingCount >> 3;
        pendingBits >>>= pendingCount & -Byte.SIZE;
        pendingCount &= Byte.SIZE - 1;
    }
}
