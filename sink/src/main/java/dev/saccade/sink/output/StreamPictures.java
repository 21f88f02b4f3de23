package dev.saccade.sink.output;

import dev.saccade.media.BadImageException;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.MaskPngDecoder;
import java.text.Normalizer;
import java.util.Map;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Point;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.jspecify.annotations.Nullable;

/** Makes the JPEG files of MJPEG streams. A workspace for one thread. */
public final class StreamPictures implements AutoCloseable {
    /** They are only looked at, and take under half the bytes of quality 95. */
    private static final int JPEG_QUALITY = 80;

    private final StillImages stills = new StillImages();
    private final Mat bgr = new Mat();
    private final Mat labels = new Mat();

    /**
     * The frame, tinted with its classes' colours, with the zones' outlines; null if its image is gone or damaged.
     *
     * @param zones by name, x and y of each corner from 0 to 1
     */
    public byte @Nullable [] overlay(Result result, FrameSize size, Map<String, double[]> zones) {
        byte[] mask = result.mask();
        FrameImage image = result.image().get().orElse(null);
        if (mask == null || image == null || !stills.decode(image, size, bgr)) {
            return null;
        }
        try {
            MaskPngDecoder.decode(mask, size.width(), size.height(), labels);
        } catch (BadImageException e) {
            return null;
        }
        Tint.apply(bgr, labels, result.classes());
        zones.forEach(this::drawZone);
        return ImageCodec.encodeJpeg(bgr, JPEG_QUALITY);
    }

    @SuppressWarnings("try") // The scope frees the points and colours that are made within it.
    private void drawZone(String name, double[] corners) {
        try (PointerScope scope = new PointerScope()) {
            Scalar white = Scalar.all(255);
            Point highest = corner(corners, 0);
            for (int i = 0; i < corners.length; i += 2) {
                Point from = corner(corners, i);
                Point to = corner(corners, (i + 2) % corners.length);
                opencv_imgproc.line(bgr, from, to, white, 2, opencv_imgproc.LINE_8, 0);
                highest = from.y() < highest.y() ? from : highest;
            }
            write(inAscii(name), highest.x() + 6, highest.y() + 20, 0.6);
        }
    }

    private Point corner(double[] corners, int index) {
        return new Point((int) Math.round(corners[index] * (bgr.cols() - 1)), (int)
                Math.round(corners[index + 1] * (bgr.rows() - 1)));
    }

    /** OpenCV's font has only ASCII. Accents are left off, and a name in another script is left out. */
    private static String inAscii(String name) {
        String bare = Normalizer.normalize(name, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .replace("ß", "ss");
        return bare.matches("[ -~]*") ? bare : "";
    }

    /** Writes white text from a point on its baseline, moved left if it would not fit. It needs a pointer scope. */
    private void write(String text, int x, int y, double scale) {
        int font = opencv_imgproc.FONT_HERSHEY_SIMPLEX;
        int width = opencv_imgproc.getTextSize(text, font, scale, 1, new int[1]).width();
        Point start = new Point(Math.max(0, Math.min(x, bgr.cols() - width)), Math.min(y, bgr.rows() - 1));
        opencv_imgproc.putText(bgr, text, start, font, scale, Scalar.all(255), 1, opencv_imgproc.LINE_AA, false);
    }

    /** A black picture that says that a camera has no signal. */
    @SuppressWarnings("try") // As above.
    public byte[] noSignal(String camera, FrameSize size) {
        bgr.create(size.height(), size.width(), opencv_core.CV_8UC3);
        try (PointerScope scope = new PointerScope()) {
            bgr.put(Scalar.all(0));
            write(
                    (inAscii(camera) + " - no signal").replaceFirst("^ - ", ""),
                    size.width() / 16,
                    size.height() / 2,
                    size.width() / 800.0);
        }
        return ImageCodec.encodeJpeg(bgr, JPEG_QUALITY);
    }

    @Override
    public void close() {
        stills.close();
        bgr.close();
        labels.close();
    }
}
