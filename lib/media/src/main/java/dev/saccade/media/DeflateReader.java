package dev.saccade.media;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.DataFormatException;

/**
 * Reads the part of the deflate format that {@link DeflateWriter} uses, and refuses the rest. It writes into a window
 * that is already zero, and so passes over runs of zeros. zlib copies those byte by byte, which takes it over 3 ms for
 * a 1080p mask. A workspace for one thread.
 */
final class DeflateReader {
    /** The most that one call can read: a row of the widest image, and its filter's number. */
    static final int MAX_READ = ImageHeader.MAX_SIDE + 1;

    /** Small enough for a core's own cache, and large enough that its contents are seldom moved. */
    private static final int WINDOW_BYTES = 1 << 18;

    /*
     * An entry of a decoding table:
     *
     * bits   31-16                      15-8                   7-0
     *        the symbol's least value   number of extra bits   length of its code
     *
     * These arrays hold each symbol's entry without the last field. A copy's length has 256 added to its value.
     */
    private static final int[] SYMBOL_ENTRIES = IntStream.range(0, Deflate.LITERAL_AND_LENGTH_SYMBOLS)
            .map(symbol -> symbol <= Deflate.END_OF_BLOCK
                    ? entry(symbol, 0)
                    : entry(Deflate.END_OF_BLOCK + Deflate.lengthBase(symbol), Deflate.lengthExtraBits(symbol)))
            .toArray();
    private static final int[] DISTANCE_ENTRIES = IntStream.range(0, Deflate.DISTANCE_SYMBOLS)
            .map(symbol -> entry(Deflate.distanceBase(symbol), Deflate.distanceExtraBits(symbol)))
            .toArray();
    private static final int[] HEADER_ENTRIES = IntStream.range(0, Deflate.HEADER_SYMBOLS)
            .map(symbol -> entry(symbol, symbol == Deflate.MANY_ZEROS ? Deflate.ZEROS_EXTRA_BITS : 0))
            .toArray();
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** For each value of the next bits of the input, the entry of the symbol that they start with. */
    private final int[] symbolTable = new int[1 << Deflate.MAX_CODE_BITS];

    private final int[] distanceTable = new int[1 << Deflate.MAX_CODE_BITS];
    private final int[] headerTable = new int[1 << Deflate.MAX_HEADER_CODE_BITS];
    private final int[] codes = new int[Deflate.LITERAL_AND_LENGTH_SYMBOLS];

    /** The latest bytes. Those from {@code decoded} on are zero. */
    private final byte[] window = new byte[WINDOW_BYTES];

    private int decoded;
    /** The place in the window of the next byte that the caller will get. */
    private int delivered;

    private byte[] input = new byte[0];
    private long bitPosition;
    private boolean inBlock;
    private boolean lastBlock;

    /** Starts to read a stream at an offset in a file. At least four other bytes must follow the stream. */
    void start(byte[] file, int offset) {
        input = file;
        bitPosition = (long) Byte.SIZE * offset;
        Arrays.fill(window, 0, decoded, (byte) 0);
        decoded = 0;
        delivered = 0;
        inBlock = false;
        lastBlock = false;
    }

    /** The array in which {@link #read} leaves its bytes. */
    byte[] window() {
        return window;
    }

    /** Reads the next {@code count} bytes, and returns their offset in the window. The next call may move them. */
    int read(int count) throws DataFormatException {
        if (decoded + MAX_READ + Deflate.MAX_COPY > window.length) {
            int dropped = decoded - Deflate.MAX_DISTANCE;
            System.arraycopy(window, dropped, window, 0, Deflate.MAX_DISTANCE);
            Arrays.fill(window, Deflate.MAX_DISTANCE, decoded, (byte) 0);
            decoded -= dropped;
            delivered -= dropped;
        }
        int offset = delivered;
        delivered += count;
        while (decoded < delivered) {
            if (inBlock) {
                readToken();
            } else {
                readBlockHeader();
            }
        }
        return offset;
    }

    private void readToken() throws DataFormatException {
        int value = readValue(symbolTable);
        if (value < Deflate.END_OF_BLOCK) {
            window[decoded++] = (byte) value;
        } else if (value == Deflate.END_OF_BLOCK) {
            inBlock = false;
        } else {
            copy(value - Deflate.END_OF_BLOCK, readValue(distanceTable));
        }
    }

    private void copy(int length, int distance) throws DataFormatException {
        require(distance <= decoded);
        if (distance >= length) {
            System.arraycopy(window, decoded - distance, window, decoded, length);
        } else if (distance > 1 || window[decoded - 1] != 0) {
            for (int at = decoded; at < decoded + length; at++) {
                window[at] = window[at - distance];
            }
        }
        decoded += length;
    }

    private void readBlockHeader() throws DataFormatException {
        require(!lastBlock);
        lastBlock = readBits(1) == 1;
        require(readBits(2) == Deflate.DYNAMIC_CODES);
        int symbols = readBits(5) + Deflate.END_OF_BLOCK + 1;
        int distances = readBits(5) + 1;
        int headerSymbols = readBits(4) + 4;
        require(symbols <= Deflate.LITERAL_AND_LENGTH_SYMBOLS && distances <= Deflate.DISTANCE_SYMBOLS);
        int[] headerLengths = new int[Deflate.HEADER_SYMBOLS];
        for (int i = 0; i < headerSymbols; i++) {
            headerLengths[Deflate.HEADER_ORDER[i]] = readBits(3);
        }
        fillTable(headerLengths, HEADER_ENTRIES, headerTable);
        fillTable(readCodeLengths(symbols), SYMBOL_ENTRIES, symbolTable);
        fillTable(readCodeLengths(distances), DISTANCE_ENTRIES, distanceTable);
        inBlock = true;
    }

    private int[] readCodeLengths(int count) throws DataFormatException {
        int[] lengths = new int[count];
        int at = 0;
        while (at < count) {
            int value = readValue(headerTable);
            if (value >= Deflate.MANY_ZEROS) {
                at += Deflate.MIN_ZEROS + value - Deflate.MANY_ZEROS;
            } else {
                require(value <= Deflate.MAX_CODE_BITS);
                lengths[at++] = value;
            }
        }
        require(at == count);
        return lengths;
    }

    private void fillTable(int[] lengths, int[] entries, int[] table) throws DataFormatException {
        HuffmanCode.assignCodes(lengths, codes);
        int filled = 0;
        for (int symbol = 0; symbol < lengths.length; symbol++) {
            if (lengths[symbol] > 0) {
                filled += table.length >> lengths[symbol];
                require(filled <= table.length);
                for (int bits = codes[symbol]; bits < table.length; bits += 1 << lengths[symbol]) {
                    table[bits] = entries[symbol] | lengths[symbol];
                }
            }
        }
        require(filled == table.length);
    }

    private static int entry(int leastValue, int extraBits) {
        return (leastValue << 16) | (extraBits << 8);
    }

    /** Reads a symbol and its extra bits. */
    private int readValue(int[] table) throws DataFormatException {
        int bits = peek();
        int entry = table[bits & (table.length - 1)];
        int codeLength = entry & 255;
        int extraBits = (entry >> 8) & 255;
        bitPosition += codeLength + extraBits;
        return (entry >> 16) + ((bits >> codeLength) & ((1 << extraBits) - 1));
    }

    private int readBits(int count) throws DataFormatException {
        int bits = peek() & ((1 << count) - 1);
        bitPosition += count;
        return bits;
    }

    /** The next 25 bits or more, with the first lowest. */
    private int peek() throws DataFormatException {
        int at = (int) (bitPosition >> 3);
        require(at <= input.length - Integer.BYTES);
        return (int) INTS.get(input, at) >>> (bitPosition & 7);
    }

    private static void require(boolean condition) throws DataFormatException {
        if (!condition) {
            throw new DataFormatException("the stream is damaged, or another program wrote it");
        }
    }
}
