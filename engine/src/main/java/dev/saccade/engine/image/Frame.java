package dev.saccade.engine.image;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageHeader;
import java.util.List;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;

/** The frame in hand, upright and at the model's working size. A workspace for one thread. */
public final class Frame implements AutoCloseable {
    static {
        // A frame's steps are too short to gain from OpenCV's threads, which would take other cameras' cores.
        opencv_core.setNumThreads(1);
    }

    private final Mat decoded = new Mat();
    private final Mat scaled = new Mat();
    private final Mat part = new Mat();
    private final Mat lab = new Mat();
    private Mat working = decoded;
    private byte[] bytes = new byte[0];
    private Size source = new Size(0, 0);

    /** Decodes a JPEG or PNG file that is not part of a sequence. */
    public void decode(byte[] encoded, UnaryOperator<Size> workingSize) {
        decode(encoded, new BitDepth(), workingSize);
    }

    /**
     * Decodes a JPEG or PNG file.
     *
     * @param depth of the file's camera; a 16-bit file may raise it
     * @param workingSize from the upright size to the one to work at
     * @throws BadImageException if the bytes are no usable image
     */
    public void decode(byte[] encoded, BitDepth depth, UnaryOperator<Size> workingSize) {
        ImageHeader header = ImageHeader.read(encoded);
        Size stored = new Size(header.width(), header.height());
        int reduction = header.jpeg() ? reduction(stored, workingSize.apply(stored)) : 1;
        boolean whole = header.jpeg()
                ? ImageCodec.decodeJpeg(encoded, reduction, decoded)
                : ImageCodec.decodeColour(encoded, depth, decoded);
        if (!whole) {
            throw new BadImageException("the " + (header.jpeg() ? "JPEG" : "PNG") + " image is damaged");
        }
        boolean turnedByExif = decoded.cols() != reduced(stored.width(), reduction);
        source = turnedByExif ? new Size(/* width= */ stored.height(), /* height= */ stored.width()) : stored;
        scale(workingSize.apply(source));
    }

    /** Takes pixels that are already decoded: blue, green and red, row by row. */
    public void load(Size size, byte[] bgr, UnaryOperator<Size> workingSize) {
        if (size.width() < 1
                || size.height() < 1
                || Math.max(size.width(), size.height()) > ImageHeader.MAX_SIDE
                || bgr.length != 3L * size.width() * size.height()) {
            throw new BadImageException(bgr.length + " bytes are not a BGR image of " + size + ", or a side is over "
                    + ImageHeader.MAX_SIDE);
        }
        decoded.create(size.height(), size.width(), opencv_core.CV_8UC3);
        try (BytePointer data = decoded.data()) {
            data.put(bgr);
        }
        source = size;
        scale(workingSize.apply(size));
    }

    /** JPEG decodes at a half, a quarter or an eighth for much less work. */
    private static int reduction(Size stored, Size working) {
        int reduction = 8;
        // A nearly square picture must stay large enough to show whether EXIF turned it.
        while (reduction > 1
                && (stored.width() < 0.85 * reduction * working.width()
                        || stored.height() < 0.85 * reduction * working.height()
                        || (stored.width() != stored.height()
                                && reduced(stored.width(), reduction) == reduced(stored.height(), reduction)))) {
            reduction /= 2;
        }
        return reduction;
    }

    private static int reduced(int side, int reduction) {
        return (side + reduction - 1) / reduction;
    }

    private void scale(Size size) {
        working = decoded.cols() == size.width() && decoded.rows() == size.height()
                ? decoded
                : resize(decoded, scaled, size);
    }

    /** Bilinear sampling is several times faster than averaging, and aliases only when it shrinks by much over half. */
    static Mat resize(Mat from, Mat to, Size size) {
        boolean steep = from.cols() > 2.5 * size.width() || from.rows() > 2.5 * size.height();
        try (var target = new org.bytedeco.opencv.opencv_core.Size(size.width(), size.height())) {
            opencv_imgproc.resize(
                    from, to, target, 0, 0, steep ? opencv_imgproc.INTER_AREA : opencv_imgproc.INTER_LINEAR);
        }
        return to;
    }

    /** The upright size of the picture that came in. */
    public Size source() {
        return source;
    }

    /** The size that it was scaled to. */
    public Size working() {
        return new Size(working.cols(), working.rows());
    }

    /** Returns the whole working image at some size, as BGR. The array may be longer, and the next call overwrites it. */
    public byte[] pixels(Size size) {
        return crop(Box.of(working()), size, false);
    }

    /** The same for a box of it, which may be turned left for right. */
    public byte[] crop(Box box, Size size, boolean mirrored) {
        try (Rect rect = new Rect(box.left(), box.top(), box.width(), box.height());
                Mat view = new Mat(working, rect)) {
            resize(view, part, size);
            if (mirrored) {
                opencv_core.flip(part, part, 1);
            }
            return read(part);
        }
    }

    /** Overwrites three planes with the frame at some size, in 8-bit Lab. */
    public void toLab(Size size, byte[][] planes) {
        opencv_imgproc.cvtColor(resize(working, part, size), lab, opencv_imgproc.COLOR_BGR2Lab);
        byte[] interleaved = read(lab);
        for (int channel = 0; channel < 3; channel++) {
            byte[] plane = planes[channel];
            for (int at = 0; at < plane.length; at++) {
                plane[at] = interleaved[3 * at + channel];
            }
        }
    }

    private byte[] read(Mat image) {
        int length = 3 * image.rows() * image.cols();
        if (bytes.length < length) {
            bytes = new byte[length];
        }
        try (BytePointer data = image.data()) {
            data.get(bytes, 0, length);
        }
        return bytes;
    }

    @Override
    public void close() {
        List.of(decoded, scaled, part, lab).forEach(Mat::close);
    }
}
