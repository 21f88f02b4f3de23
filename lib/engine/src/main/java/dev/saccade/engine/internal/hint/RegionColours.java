package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The colours that some cells had. Immutable.
 *
 * @param lab three planes, row by row within the region's bounds
 */
record RegionColours(Region region, byte[][] lab) {
    static final RegionColours NONE = new RegionColours(Region.EMPTY, new byte[3][0]);

    /**
     * The colours of another region. A cell that is new takes a frame's. One that passes the test moves towards the
     * frame's by at most {@code maxLevels}, which follows a change of light and ignores what only passes by.
     */
    RegionColours updated(LabelledFrame frame, Region next, int maxLevels, Region.Test adapts) {
        byte[][] colours = new byte[3][next.bounds().size().area()];
        next.forEach((x, y) -> {
            int limit = adapts.holds(x, y) ? maxLevels : 0;
            boolean known = region.contains(x, y);
            for (int channel = 0; channel < colours.length; channel++) {
                int now = frame.lab()[channel][y * frame.grid().width() + x] & 255;
                int before = known ? lab[channel][Region.index(region.bounds(), x, y)] & 255 : now;
                colours[channel][Region.index(next.bounds(), x, y)] =
                        (byte) (before + Math.max(-limit, Math.min(limit, now - before)));
            }
        });
        return new RegionColours(next, colours);
    }

    /** How far the colour of one of its cells is from that of a frame's cell {@code at}, in levels. */
    int distance(int x, int y, LabelledFrame frame, int at) {
        return frame.distance(at, lab, Region.index(region.bounds(), x, y));
    }

    int lightness(int x, int y) {
        return lab[0][Region.index(region.bounds(), x, y)] & 255;
    }

    void write(DataOutput out) throws IOException {
        region.write(out);
        for (byte[] plane : lab) {
            out.write(plane);
        }
    }

    static RegionColours read(ByteBuffer in, Size grid) {
        Region region = Region.read(in, grid);
        byte[][] lab = new byte[3][region.bounds().size().area()];
        for (byte[] plane : lab) {
            in.get(plane);
        }
        return new RegionColours(region, lab);
    }
}
