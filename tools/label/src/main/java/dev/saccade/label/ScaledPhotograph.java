package dev.saccade.label;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageContent;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.heif.HeifDecoder;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;

/** A photograph of any format, upright, of which only as many pixels are kept as a model can use. */
final class ScaledPhotograph implements ScalableImage, AutoCloseable {
    private final Size size;
    private final Size keptSize;
    private final Mat kept = new Mat();

    private ScaledPhotograph(Mat image, ModelInfo model, float zoom) {
        size = new Size(image.cols(), image.rows());
        Size working = model.workingSize(size);
        Size finest = new Size(Math.round(zoom * working.width()), Math.round(zoom * working.height()));
        keptSize = zoom > 1 && finest.area() > size.area() ? size : finest;
        resize(image, keptSize, kept);
    }

    private static void resize(Mat from, Size to, Mat into) {
        int interpolation = from.total() > to.area() ? opencv_imgproc.INTER_AREA : opencv_imgproc.INTER_LINEAR;
        try (var target = new org.bytedeco.opencv.opencv_core.Size(to.width(), to.height())) {
            opencv_imgproc.resize(from, into, target, 0, 0, interpolation);
        }
    }

    /** Decodes a file, or throws {@link BadImageException}. A 16-bit file's depth is judged from that file alone. */
    static ScaledPhotograph decode(byte[] file, ModelInfo model, boolean detail) {
        try (Mat image = new Mat()) {
            if (ImageContent.isHeif(file)) {
                HeifDecoder.decode(file, image);
            } else if (!tryDecode(file, image)) {
                throw new BadImageException("it is damaged or cut short, or not a " + ImageContent.FORMATS + " image");
            }
            if (image.total() > ImageHeader.MAX_PIXELS || Math.max(image.cols(), image.rows()) > ImageHeader.MAX_SIDE) {
                throw tooLarge();
            }
            return new ScaledPhotograph(image, model, detail ? model.detail() : 1);
        }
    }

    private static boolean tryDecode(byte[] file, Mat into) {
        try {
            return ImageCodec.decodeColour(file, new BitDepth(), into);
        } catch (RuntimeException e) {
            // OpenCV throws if a header states a size that it refuses. The launcher sets that limit.
            if (String.valueOf(e.getMessage()).contains("CV_IO_MAX_IMAGE")) {
                throw tooLarge();
            }
            return false;
        }
    }

    private static BadImageException tooLarge() {
        return new BadImageException("the image is too large; a side may have " + ImageHeader.MAX_SIDE
                + " pixels, and the whole " + ImageHeader.MAX_PIXELS);
    }

    @Override
    public Size size() {
        return size;
    }

    @Override
    public void scaleTo(Size wanted, byte[] bgr) {
        scaleTo(Box.of(size), wanted, bgr);
    }

    @Override
    public void scaleTo(Box box, Size wanted, byte[] bgr) {
        Box part = box.rescale(size, keptSize);
        try (Rect rect = new Rect(part.left(), part.top(), part.width(), part.height());
                Mat view = new Mat(kept, rect);
                Mat scaled = new Mat()) {
            resize(view, wanted, scaled);
            try (BytePointer data = scaled.data()) {
                data.get(bgr, 0, 3 * wanted.area());
            }
        }
    }

    @Override
    public void close() {
        kept.close();
    }
}
