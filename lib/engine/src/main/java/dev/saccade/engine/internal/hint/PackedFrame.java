package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyCodec;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.motion.Flow;
import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A {@link FrameStep} in a few kilobytes. Its labels are exact, since a click must find a thin object's class.
 *
 * @param picture one compressed grey image: lightness at half the grid's size, and below it four planes at a quarter:
 *     a and b side by side, and then the flow's x and y
 * @param labelRuns pairs of a length less one and a class, row by row
 */
record PackedFrame(Continuity continuity, byte[] picture, byte[] labelRuns) {
    /** The picture's levels for one cell of flow, and for one level of a or b. */
    private static final float FLOW_UNIT = 4;

    private static final float COLOUR_UNIT = 2;

    private static final int ZERO = 128;

    static PackedFrame of(FrameStep step, GreyCodec codec) {
        Size grid = step.frame().grid();
        Size size = pictureSize(grid);
        Size quarter = grid.half().half();
        byte[][] lab = step.frame().lab();
        byte[] pixels = new byte[size.area()];
        for (int y = 0, to = 0; y < grid.height() / 2; y++) {
            for (int x = 0, at = 2 * y * grid.width(); x < size.width(); x++, at += 2) {
                pixels[to++] = (byte) meanOfFour(lab[0], at, grid.width());
            }
        }
        for (int y = 0; y < quarter.height(); y++) {
            for (int x = 0; x < quarter.width(); x++) {
                int at = (4 * y + 1) * grid.width() + 4 * x + 1;
                int to = y * size.width() + x;
                pixels[start(grid, 0) + to] = level(COLOUR_UNIT * (meanOfFour(lab[1], at, grid.width()) - ZERO));
                pixels[start(grid, 1) + to] = level(COLOUR_UNIT * (meanOfFour(lab[2], at, grid.width()) - ZERO));
                pixels[start(grid, 2) + to] = level(FLOW_UNIT * step.flow().x()[at]);
                pixels[start(grid, 3) + to] = level(FLOW_UNIT * step.flow().y()[at]);
            }
        }
        return new PackedFrame(
                step.continuity(),
                codec.encode(new GreyImage(size, pixels)),
                runsOf(step.frame().labels()));
    }

    private static Size pictureSize(Size grid) {
        return new Size(grid.width() / 2, grid.height() / 2 + 2 * (grid.height() / 4));
    }

    /** The index in the picture of one of the four small planes. */
    private static int start(Size grid, int plane) {
        return (grid.height() / 2 + plane / 2 * (grid.height() / 4)) * (grid.width() / 2)
                + plane % 2 * (grid.width() / 4);
    }

    private static int meanOfFour(byte[] plane, int at, int width) {
        return ((plane[at] & 255)
                        + (plane[at + 1] & 255)
                        + (plane[at + width] & 255)
                        + (plane[at + width + 1] & 255)
                        + 2)
                >> 2;
    }

    private static byte level(float signed) {
        return (byte) Math.max(0, Math.min(255, ZERO + Math.round(signed)));
    }

    private static byte[] runsOf(byte[] labels) {
        ByteArrayOutputStream runs = new ByteArrayOutputStream(4096);
        for (int start = 0; start < labels.length; ) {
            int limit = Math.min(labels.length, start + 256);
            int same = Arrays.mismatch(labels, start, limit - 1, labels, start + 1, limit);
            int length = same < 0 ? limit - start : same + 1;
            runs.write(length - 1);
            runs.write(labels[start]);
            start += length;
        }
        return runs.toByteArray();
    }

    /** The same frame again, as the one after it. */
    PackedFrame repeated() {
        return new PackedFrame(Continuity.STILL, picture, labelRuns);
    }

    /** Returns the labels, of which a damaged frame may lack some. */
    byte[] labels(Size grid) {
        byte[] labels = new byte[grid.area()];
        for (int run = 0, at = 0; run + 1 < labelRuns.length; run += 2) {
            int end = Math.min(labels.length, at + (labelRuns[run] & 255) + 1);
            Arrays.fill(labels, at, end, labelRuns[run + 1]);
            at = end;
        }
        return labels;
    }

    /** Empty if the picture is damaged. */
    Optional<FrameStep> unpack(Size grid, GreyCodec codec) {
        return codec.decode(picture, pictureSize(grid)).map(image -> unpack(grid, image));
    }

    private FrameStep unpack(Size grid, GreyImage image) {
        byte[] pixels = image.pixels();
        int width = image.size().width();
        byte[][] lab = new byte[3][grid.area()];
        Flow flow = Flow.zero(grid);
        float flowScale = continuity == Continuity.STILL ? 0 : 1 / FLOW_UNIT;
        int[] starts = IntStream.range(0, 4).map(plane -> start(grid, plane)).toArray();
        for (int y = 0, at = 0; y < grid.height(); y++) {
            // Along each axis a cell takes three parts of the pixel that it lies in, and one of the next nearest.
            int near = Flow.clamp(y / 2, grid.height() / 2 - 1) * width;
            int far = Flow.clamp(y / 2 + 2 * (y & 1) - 1, grid.height() / 2 - 1) * width;
            int row = Math.min(y / 4, grid.height() / 4 - 1) * width;
            for (int x = 0; x < grid.width(); x++, at++) {
                int own = Flow.clamp(x / 2, width - 1);
                int next = Flow.clamp(x / 2 + 2 * (x & 1) - 1, width - 1);
                lab[0][at] = (byte) ((9 * (pixels[near + own] & 255)
                                + 3 * ((pixels[near + next] & 255) + (pixels[far + own] & 255))
                                + (pixels[far + next] & 255)
                                + 8)
                        >> 4);
                int small = row + Math.min(x / 4, grid.width() / 4 - 1);
                lab[1][at] = level(((pixels[starts[0] + small] & 255) - ZERO) / COLOUR_UNIT);
                lab[2][at] = level(((pixels[starts[1] + small] & 255) - ZERO) / COLOUR_UNIT);
                flow.x()[at] = flowScale * ((pixels[starts[2] + small] & 255) - ZERO);
                flow.y()[at] = flowScale * ((pixels[starts[3] + small] & 255) - ZERO);
            }
        }
        return new FrameStep(new LabelledFrame(grid, lab, labels(grid)), continuity, flow);
    }

    int bytes() {
        return picture.length + labelRuns.length;
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(continuity.name());
        for (byte[] part : List.of(picture, labelRuns)) {
            out.writeInt(part.length);
            out.write(part);
        }
    }

    static PackedFrame read(ByteBuffer in) {
        return new PackedFrame(
                HintFormat.constant(in, Continuity.values()),
                HintFormat.bytes(in, in.getInt()),
                HintFormat.bytes(in, in.getInt()));
    }
}
