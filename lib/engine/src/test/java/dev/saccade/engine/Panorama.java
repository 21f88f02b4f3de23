package dev.saccade.engine;

import dev.saccade.engine.image.Size;
import java.util.Arrays;

/** A textured wall with a bright square on it, sliding left by three pixels a frame. */
public final class Panorama {
    public static final Size SIZE = new Size(480, 360);

    /** Between frames this far apart the carried labels lose all trust, so any probe pays. */
    static final long LONG_GAP_NANOS = 20_000_000_000L;

    private Panorama() {}

    public static boolean inSquare(int x, int y, int frame) {
        return Math.abs(x + 3 * frame - 330) < 50 && Math.abs(y - 180) < 50;
    }

    public static byte[] at(int frame) {
        byte[] bgr = new byte[3 * SIZE.area()];
        for (int at = 0; at < SIZE.area(); at++) {
            int x = at % 480;
            int y = at / 480;
            double along = x + 3 * frame;
            double texture =
                    20 * Math.sin(along / 7 + Math.sin(y / 19.0)) + 20 * Math.sin(y / 9.0 + 2 * Math.sin(along / 31));
            Arrays.fill(bgr, 3 * at, 3 * at + 3, (byte) (int) (texture + (inSquare(x, y, frame) ? 205 : 80)));
        }
        return bgr;
    }

    /** The overlap of the labelled square with the true one. */
    static double overlap(Segmentation result, int frame) {
        byte[] labels = result.labels();
        double both = 0;
        double either = 0;
        for (int at = 0; at < labels.length; at++) {
            boolean truly = inSquare(at % 480, at / 480, frame);
            both += truly && labels[at] != 0 ? 1 : 0;
            either += truly || labels[at] != 0 ? 1 : 0;
        }
        return both / either;
    }
}
