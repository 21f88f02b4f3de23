package dev.saccade.sink.output;

import dev.saccade.protocol.ClassList;
import org.jspecify.annotations.Nullable;

/** The colours with which an overlay shows the classes. */
final class Palette {
    /** Enough colour to read the classes, and enough picture to judge them. */
    static final double OPACITY = 0.45;

    static final int SIZE = 256;

    private Palette() {}

    /**
     * A class's colour as 0xRRGGBB. An id with no listed colour gets an arbitrary one, and 255, for unknown, is black.
     */
    static int rgb(@Nullable ClassList classes, int id) {
        if (id == SIZE - 1) {
            return 0;
        }
        return classes != null && id < classes.colours().size()
                ? Integer.parseInt(classes.colours().get(id), 1, 7, 16)
                : ((id + 1) * 0x5BD1E9) & 0xFFFFFF;
    }
}
