package dev.saccade.engine.internal.image;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;
import org.jspecify.annotations.Nullable;

/** The current frame, upright and scaled to the model's working size, in native memory. A workspace for one thread. */
public final class WorkingFrame implements Frame, AutoCloseable {
    static {
        // A frame's steps are too short to gain from OpenCV's threads, which would take other cameras' cores.
        opencv_core.setNumThreads(1);
    }

    /** Up to this, bilinear scaling passes over hardly any pixel. */
    private static final double MAX_BILINEAR_RATIO = 2.5;

    private final Mat input = new Mat();
    private final Mat scaled = new Mat();
    private final Mat part = new Mat();
    private final Mat finer = new Mat();
    private final Mat grey = new Mat();
    private final Mat small = new Mat();

    /** Null while only parts of a {@link #scalable} frame have been asked for. */
    private @Nullable Mat working = input;

    private Size size = new Size(0, 0);

    /** The size at which {@link #small} shows the current frame; null if it does not. */
    private @Nullable Size smallSize;

    private byte[] bytes = new byte[0];
    private Size source = new Size(0, 0);

    /** The frame that scales itself, if the current one does. */
    private @Nullable ScalableImage scalable;

    /** Otherwise, what gives the camera's pixels: as many as are needed, which may be fewer than the source has. */
    private Supplier<Mat> originalPixels = () -> input;

    /** The buffer that a decoder fills with BGR pixels before it calls {@link #scaleInput}. */
    public Mat inputBuffer() {
        return input;
    }

    /**
     * Takes pixels: blue, green and red, row by row.
     *
     * @param workingSize from the frame's size to the one to work at
     */
    public void load(Size size, byte[] bgr, UnaryOperator<Size> workingSize) {
        write(bgr, size, input);
        scaleInput(size, workingSize.apply(size));
    }

    /** Takes a frame that scales itself. It may be asked for pixels until the next is loaded. */
    public void load(ScalableImage image, UnaryOperator<Size> workingSize) {
        source = image.size();
        size = workingSize.apply(source);
        scalable = image;
        working = null;
        smallSize = null;
        if (!image.scalesBoxesAlone()) {
            scaleWhole();
        }
    }

    /** Scales all of the frame to the working size, if that has not been done. Later crops are cut from the result. */
    public Mat scaleWhole() {
        if (working == null) {
            working = fetch(size, input);
        }
        return working;
    }

    /** Makes a smaller copy of the frame, if there is none at this size. Later crops at its scale are cut from it. */
    public void shrinkTo(Size wanted) {
        if (!wanted.equals(smallSize)) {
            if (working == null) {
                fetch(wanted, small);
            } else {
                resize(working, small, wanted);
            }
            smallSize = wanted;
        }
    }

    private Mat fetch(Size wanted, Mat into) {
        Objects.requireNonNull(scalable).scaleTo(wanted, buffer(wanted.area()));
        write(bytes, wanted, into);
        return into;
    }

    private static void write(byte[] bgr, Size size, Mat into) {
        into.create(size.height(), size.width(), opencv_core.CV_8UC3);
        try (BytePointer data = into.data()) {
            data.put(bgr, 0, 3 * size.area());
        }
    }

    /** Scales the input buffer to the working size. The buffer may be smaller than the source that it shows. */
    public void scaleInput(Size sourceSize, Size workingSize) {
        source = sourceSize;
        size = workingSize;
        working = input.cols() == size.width() && input.rows() == size.height() ? input : resize(input, scaled, size);
        smallSize = null;
        scalable = null;
        originalPixels = () -> input;
    }

    /**
     * Says that the input buffer has fewer pixels than {@link #original} needs. The decoder is given another buffer to
     * fill if they are asked for, which in most frames of a still view they are not. It returns whether it could.
     */
    public void decodeOriginalWith(Predicate<Mat> decoder) {
        originalPixels = () -> {
            Mat pixels = decoder.test(finer) ? finer : input;
            originalPixels = () -> pixels;
            return pixels;
        };
    }

    /** The same frame at the camera's own size, until the next is loaded. Its crops overwrite this one's. */
    public Frame original() {
        return new Frame() {
            @Override
            public Size size() {
                return source;
            }

            @Override
            public byte[] crop(Box box, Size size, boolean mirrored) {
                check(box, size, source);
                if (scalable != null) {
                    scalable.scaleTo(box, size, buffer(size.area()));
                    if (!mirrored) {
                        return bytes;
                    }
                    write(bytes, size, part);
                } else {
                    Mat image = originalPixels.get();
                    scalePart(image, box.rescale(source, new Size(image.cols(), image.rows())), size);
                }
                return readPart(mirrored);
            }
        };
    }

    /** The brightness of the camera's own frame at a size, a byte a pixel. The next crop overwrites the array. */
    public byte[] originalBrightness(Size size) {
        byte[] levels = buffer((size.area() + 2) / 3);
        if (scalable != null) {
            scalable.scaleBrightnessTo(size, levels);
            return levels;
        }
        opencv_imgproc.cvtColor(originalPixels.get(), grey, opencv_imgproc.COLOR_BGR2GRAY);
        try (BytePointer data = resize(grey, part, size).data()) {
            data.get(levels, 0, size.area());
        }
        return levels;
    }

    /** Resizes bilinearly, after halving if that would alias. Area averaging takes several times as long. */
    public static Mat resize(Mat from, Mat to, Size size) {
        int width = from.cols() > MAX_BILINEAR_RATIO * size.width() ? (from.cols() + 1) / 2 : size.width();
        int height = from.rows() > MAX_BILINEAR_RATIO * size.height() ? (from.rows() + 1) / 2 : size.height();
        try (var target = new org.bytedeco.opencv.opencv_core.Size(width, height)) {
            opencv_imgproc.resize(from, to, target, 0, 0, opencv_imgproc.INTER_LINEAR);
        }
        return width == size.width() && height == size.height() ? to : resize(to, to, size);
    }

    /** The upright size of the picture that came in, which is also the mask's. */
    public Size source() {
        return source;
    }

    @Override
    public Size size() {
        return size;
    }

    /** Overwrites the start of an array with the working frame. */
    public void copyTo(byte[] bgr) {
        try (BytePointer data = scaleWhole().data()) {
            data.get(bgr, 0, 3 * size().area());
        }
    }

    @Override
    public byte[] crop(Box box, Size wanted, boolean mirrored) {
        check(box, wanted, size);
        if (smallSize != null && box.rescale(size, smallSize).size().equals(wanted)) {
            scalePart(small, box.rescale(size, smallSize), wanted);
        } else if (working == null && !wanted.equals(size)) {
            return original().crop(inSource(box), wanted, mirrored);
        } else {
            scalePart(scaleWhole(), box, wanted);
        }
        return readPart(mirrored);
    }

    /** Where the source has pixels to spare, the box starts and ends at even ones, which are halved much faster. */
    private Box inSource(Box box) {
        if (source.width() <= 2 * size.width()) {
            return box.rescale(size, source);
        }
        Box half = box.rescale(size, source.half());
        return new Box(2 * half.left(), 2 * half.top(), 2 * half.width(), 2 * half.height());
    }

    private static void check(Box box, Size size, Size frame) {
        if (box.left() < 0
                || box.top() < 0
                || box.right() > frame.width()
                || box.bottom() > frame.height()
                || Math.min(box.width(), box.height()) < 1
                || Math.min(size.width(), size.height()) < 1) {
            throw new IllegalArgumentException("cannot crop " + box + " to " + size + " from a frame of " + frame);
        }
    }

    private void scalePart(Mat image, Box box, Size size) {
        try (Rect rect = new Rect(box.left(), box.top(), box.width(), box.height());
                Mat view = new Mat(image, rect)) {
            resize(view, part, size);
        }
    }

    private byte[] readPart(boolean mirrored) {
        if (mirrored) {
            opencv_core.flip(part, part, 1);
        }
        return read(part);
    }

    /** Overwrites three planes with the frame at some size, in 8-bit Lab. */
    public void toLab(Size size, byte[][] planes) {
        shrinkTo(size);
        byte[] bgr = read(small);
        for (int start = 0; start < size.area(); start += size.width()) {
            LabConverter.convert(bgr, start, start + size.width(), planes);
        }
    }

    private byte[] read(Mat image) {
        int area = image.rows() * image.cols();
        try (BytePointer data = image.data()) {
            data.get(buffer(area), 0, 3 * area);
        }
        return bytes;
    }

    private byte[] buffer(int area) {
        if (bytes.length < 3 * area) {
            bytes = new byte[3 * area];
        }
        return bytes;
    }

    @Override
    public void close() {
        List.of(input, scaled, part, finer, grey, small).forEach(Mat::close);
    }
}
