package dev.saccade.media;

/**
 * The alphabets of the deflate format (RFC 1951, section 3.2.5). A stream is a sequence of literal bytes and of copies,
 * each with a length and a distance back. A length or distance is a symbol, which names a range, and extra bits.
 */
final class Deflate {
    static final int MIN_COPY = 3;
    static final int MAX_COPY = 258;
    static final int MAX_DISTANCE = 32_768;
    /** The format allows 15. Shorter codes cost a mask almost nothing, and keep the tables of a reader small. */
    static final int MAX_CODE_BITS = 11;

    /** The type of a block that has Huffman codes of its own. */
    static final int DYNAMIC_CODES = 2;

    /** The symbols below this are literal bytes, and those above it are lengths. */
    static final int END_OF_BLOCK = 256;

    static final int LITERAL_AND_LENGTH_SYMBOLS = 286;
    static final int DISTANCE_SYMBOLS = 30;

    /** A block's header lists its two codes by their lengths, in a third code that has these symbols. */
    static final int HEADER_SYMBOLS = 19;

    /** The header's symbol for 11 to 138 unused symbols in a row. */
    static final int MANY_ZEROS = 18;

    static final int MIN_ZEROS = 11;
    static final int MAX_ZEROS = 138;
    static final int ZEROS_EXTRA_BITS = 7;
    static final int MAX_HEADER_CODE_BITS = 7;
    /** The order in which a header gives the lengths of that third code. */
    static final int[] HEADER_ORDER = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

    private static final int FIRST_LENGTH_SYMBOL = END_OF_BLOCK + 1;
    private static final int MAX_COPY_SYMBOL = LITERAL_AND_LENGTH_SYMBOLS - 1;

    private Deflate() {}

    /** There are four length symbols for each number of extra bits. */
    static int lengthSymbol(int length) {
        int rest = length - MIN_COPY;
        int extraBits = Math.max(0, 29 - Integer.numberOfLeadingZeros(rest));
        return length == MAX_COPY ? MAX_COPY_SYMBOL : FIRST_LENGTH_SYMBOL + 4 * extraBits + (rest >> extraBits);
    }

    static int lengthExtraBits(int symbol) {
        return symbol == MAX_COPY_SYMBOL ? 0 : Math.max(0, (symbol - FIRST_LENGTH_SYMBOL) / 4 - 1);
    }

    /** The least length that has this symbol. */
    static int lengthBase(int symbol) {
        int extraBits = lengthExtraBits(symbol);
        return symbol == MAX_COPY_SYMBOL
                ? MAX_COPY
                : MIN_COPY + ((symbol - FIRST_LENGTH_SYMBOL - 4 * extraBits) << extraBits);
    }

    /** There are two distance symbols for each number of extra bits. */
    static int distanceSymbol(int distance) {
        int rest = distance - 1;
        int extraBits = Math.max(0, 30 - Integer.numberOfLeadingZeros(rest));
        return 2 * extraBits + (rest >> extraBits);
    }

    static int distanceExtraBits(int symbol) {
        return Math.max(0, (symbol >> 1) - 1);
    }

    /** The least distance that has this symbol. */
    static int distanceBase(int symbol) {
        int extraBits = distanceExtraBits(symbol);
        return 1 + ((symbol - 2 * extraBits) << extraBits);
    }
}
