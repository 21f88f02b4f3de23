package dev.saccade.label;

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

/** A photograph of any format, upright, of which only the pixels at a model's working size are kept. */
final class ScaledPhotograph implements ScalableImage {
    private final Size size;
    private final Size workingSize;
    private final byte[] workingPixels;

    private ScaledPhotograph(Mat image, ModelInfo model) {
        size = new Size(image.cols(), image.rows());
        workingSize = model.workingSize(size);
        workingPixels = new byte[3 * workingSize.area()];
        int interpolation = size.area() > workingSize.area() ? opencv_imgproc.INTER_AREA : opencv_imgproc.INTER_LINEAR;
        try (Mat scaled = new Mat();
                var target = new org.bytedeco.opencv.opencv_core.Size(workingSize.width(), workingSize.height())) {
            opencv_imgproc.resize(image, scaled, target, 0, 0, interpolation);
            try (BytePointer data = scaled.data()) {
                data.get(workingPixels);
            }
        }
    }

    /** Decodes a file, or throws {@link BadImageException}. A 16-bit file's depth is judged from that file alone. */
    static ScaledPhotograph decode(byte[] file, ModelInfo model) {
        try (Mat image = new Mat()) {
            if (ImageContent.isHeif(file)) {
                HeifDecoder.decode(file, image);
            } else if (!tryDecode(file, image)) {
                throw new BadImageException("it is damaged or cut short, or not a " + ImageContent.FORMATS + " image");
            }
            if (image.total() > ImageHeader.MAX_PIXELS || Math.max(image.cols(), image.rows()) > ImageHeader.MAX_SIDE) {
                throw tooLarge();
            }
            return new ScaledPhotograph(image, model);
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
        if (!wanted.equals(workingSize)) {
            throw new IllegalStateException("the photograph was kept at " + workingSize + ", not at " + wanted);
        }
        System.arraycopy(workingPixels, 0, bgr, 0, workingPixels.length);
    }
}
