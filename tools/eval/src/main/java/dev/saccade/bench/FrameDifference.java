package dev.saccade.bench;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.Optional;

/**
 * Finds what has changed in a camera's frames, by frame differencing. Each part of the reference picture dates from
 * when that part was last reported, so that slow changes add up until they are seen.
 */
final class FrameDifference {
    /** Frames are compared in grey and shrunk by this factor, which removes colour noise and averages out the rest. */
    private static final int SHRINK = 4;
    /** A tile's side, in the shrunken picture. */
    private static final int TILE = 4;
    /** A pixel has changed if it differs by more grey levels than this, which is above what noise leaves. */
    private static final int MIN_LEVELS = 10;
    /** A tile has changed if this many of its pixels have. One alone is usually a speck of noise. */
    private static final int MIN_PIXELS = 2;

    private final Size small;
    private final byte[] current;
    private final byte[] reference;
    private final int tilesAcross;
    private final int[] changedPixels;

    /** Takes a camera's first frame as the reference. Its sides are multiples of 4, as every working size's are. */
    FrameDifference(Frame first) {
        small = new Size(first.size().width() / SHRINK, first.size().height() / SHRINK);
        current = new byte[small.area()];
        readGrey(first);
        reference = current.clone();
        tilesAcross = (small.width() + TILE - 1) / TILE;
        changedPixels = new int[tilesAcross * ((small.height() + TILE - 1) / TILE)];
    }

    /**
     * Returns one box, in the frame's pixels, around the changed tiles and their neighbours, and takes the frame as the
     * reference inside it. The neighbours are included because an object's faint edge may not count as changed.
     */
    Optional<Box> update(Frame frame) {
        readGrey(frame);
        countChangedPixels();
        int left = small.width();
        int top = small.height();
        int right = 0;
        int bottom = 0;
        for (int tile = 0; tile < changedPixels.length; tile++) {
            if (changedPixels[tile] >= MIN_PIXELS) {
                int x = tile % tilesAcross * TILE;
                int y = tile / tilesAcross * TILE;
                left = Math.min(left, Math.max(0, x - TILE));
                top = Math.min(top, Math.max(0, y - TILE));
                right = Math.max(right, Math.min(small.width(), x + 2 * TILE));
                bottom = Math.max(bottom, Math.min(small.height(), y + 2 * TILE));
            }
        }
        if (right == 0) {
            return Optional.empty();
        }
        for (int y = top; y < bottom; y++) {
            int start = y * small.width() + left;
            System.arraycopy(current, start, reference, start, right - left);
        }
        return Optional.of(new Box(SHRINK * left, SHRINK * top, SHRINK * (right - left), SHRINK * (bottom - top)));
    }

    private void countChangedPixels() {
        Arrays.fill(changedPixels, 0);
        for (int y = 0, at = 0; y < small.height(); y++) {
            int firstTile = y / TILE * tilesAcross;
            for (int x = 0; x < small.width(); x++, at++) {
                if (Math.abs((current[at] & 255) - (reference[at] & 255)) > MIN_LEVELS) {
                    changedPixels[firstTile + x / TILE]++;
                }
            }
        }
    }

    /** Overwrites {@link #current} with the frame's luma, by the weights of BT.601 in 256ths. */
    private void readGrey(Frame frame) {
        byte[] bgr = frame.crop(Box.of(frame.size()), small, false);
        for (int at = 0; at < current.length; at++) {
            int luma = 29 * (bgr[3 * at] & 255) + 150 * (bgr[3 * at + 1] & 255) + 77 * (bgr[3 * at + 2] & 255);
            current[at] = (byte) (luma >> 8);
        }
    }
}
