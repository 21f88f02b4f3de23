package dev.saccade.media;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * The frames of an animated WebP file (RFC 9649). Each is a still picture that is drawn on a part of a canvas, which
 * starts black.
 */
final class WebpFrames implements ImagePages {
    /*
     * The file starts:
     * offset   0        4      8        12       16     20      24          27           30
     *          "RIFF"   size   "WEBP"   "VP8X"   size   flags   width - 1   height - 1   the next chunk
     *
     * A frame's chunk:
     * offset   0        4      8       11      14          17           20         23      24
     *          "ANMF"   size   x / 2   y / 2   width - 1   height - 1   duration   flags   the still picture's chunks
     */
    private static final int FILE_FLAGS = 20;
    private static final int CANVAS_SIZE = 24;
    private static final int FILE_HEADER_BYTES = 30;
    private static final int CHUNK_HEADER_BYTES = 8;
    private static final int FRAME_POSITION = 8;
    private static final int FRAME_SIZE = 14;
    private static final int FRAME_DURATION = 20;
    private static final int FRAME_FLAGS = 23;
    private static final int FRAME_HEADER_BYTES = 24;

    private static final byte HAS_ANIMATION = 0x02;
    private static final byte HAS_ALPHA = 0x10;
    private static final int CLEAR_AFTERWARDS = 1;
    private static final int DO_NOT_BLEND = 2;

    private final ByteBuffer file;
    /** The offsets of the frames' chunks. */
    private final List<Integer> frames = new ArrayList<>();

    private final Area whole;
    /** Blue, green and red, row by row. */
    private final byte[] canvas;

    private int next;

    private record Area(int x, int y, int width, int height) {}

    WebpFrames(byte[] bytes) {
        file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        whole = new Area(0, 0, u24(CANVAS_SIZE) + 1, u24(CANVAS_SIZE + 3) + 1);
        ImageHeader.requireWithinLimits(whole.width(), whole.height());
        canvas = new byte[3 * whole.width() * whole.height()];
        long end = endOfChunk(0);
        for (long at = FILE_HEADER_BYTES; at < end; at = endOfChunk((int) at)) {
            boolean cutShort = at + CHUNK_HEADER_BYTES > bytes.length;
            if (cutShort || isChunk(bytes, (int) at, "ANMF")) {
                frames.add((int) Math.min(at, bytes.length));
            }
            if (cutShort) {
                break;
            }
        }
        if (frames.isEmpty()) {
            throw new BadImageException("the animation has no frames");
        }
    }

    static boolean isAnimated(byte[] file) {
        return file.length >= FILE_HEADER_BYTES && isChunk(file, 12, "VP8X") && (file[FILE_FLAGS] & HAS_ANIMATION) != 0;
    }

    private static boolean isChunk(byte[] file, int at, String type) {
        return new String(file, at, 4, US_ASCII).equals(type);
    }

    /** Chunks are padded to an even size. */
    private long endOfChunk(int at) {
        return at + CHUNK_HEADER_BYTES + ((Integer.toUnsignedLong(file.getInt(at + 4)) + 1) & ~1L);
    }

    @Override
    public int count() {
        return frames.size();
    }

    @Override
    public Duration next(Mat into) {
        int at = frames.get(next++);
        if (at + FRAME_HEADER_BYTES > file.limit()
                || endOfChunk(at) > file.limit()
                || endOfChunk(at) < at + FRAME_HEADER_BYTES) {
            throw damaged();
        }
        Area area = new Area(
                2 * u24(at + FRAME_POSITION),
                2 * u24(at + FRAME_POSITION + 3),
                u24(at + FRAME_SIZE) + 1,
                u24(at + FRAME_SIZE + 3) + 1);
        int flags = file.get(at + FRAME_FLAGS);
        try (Mat still = new Mat()) {
            if (area.x() + area.width() > whole.width()
                    || area.y() + area.height() > whole.height()
                    || !ImageCodec.decode(asStillFile(at), opencv_imgcodecs.IMREAD_UNCHANGED, still)
                    || still.cols() != area.width()
                    || still.rows() != area.height()) {
                throw damaged();
            }
            draw(still, area, (flags & DO_NOT_BLEND) == 0);
        }
        into.create(whole.height(), whole.width(), opencv_core.CV_8UC3);
        into.data().put(canvas);
        for (int row = 0; (flags & CLEAR_AFTERWARDS) != 0 && row < area.height(); row++) {
            Arrays.fill(canvas, startOf(area, row), startOf(area, row) + 3 * area.width(), (byte) 0);
        }
        return Duration.ofMillis(u24(at + FRAME_DURATION));
    }

    private byte[] asStillFile(int frame) {
        int length = (int) endOfChunk(frame) - frame - FRAME_HEADER_BYTES;
        return ByteBuffer.allocate(FILE_HEADER_BYTES + length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(file.array(), 0, CANVAS_SIZE)
                .put(file.array(), frame + FRAME_SIZE, FILE_HEADER_BYTES - CANVAS_SIZE)
                .put(file.array(), frame + FRAME_HEADER_BYTES, length)
                .putInt(4, FILE_HEADER_BYTES + length - CHUNK_HEADER_BYTES)
                .put(FILE_FLAGS, HAS_ALPHA)
                .array();
    }

    private void draw(Mat still, Area area, boolean blend) {
        int channels = still.channels();
        byte[] pixels = new byte[channels * area.width()];
        for (int row = 0; row < area.height(); row++) {
            still.ptr(row).get(pixels);
            int to = startOf(area, row);
            for (int from = 0; from < pixels.length; from += channels) {
                int alpha = channels == 4 ? pixels[from + 3] & 255 : 255;
                for (int channel = 0; channel < 3; channel++, to++) {
                    int below = blend ? canvas[to] & 255 : 0;
                    canvas[to] = (byte) ((alpha * (pixels[from + channel] & 255) + (255 - alpha) * below + 127) / 255);
                }
            }
        }
    }

    private int startOf(Area area, int row) {
        return 3 * ((area.y() + row) * whole.width() + area.x());
    }

    private int u24(int at) {
        return file.getChar(at) | (file.get(at + 2) & 255) << 16;
    }

    private BadImageException damaged() {
        return new BadImageException("frame " + next + " is damaged or cut short");
    }
}
