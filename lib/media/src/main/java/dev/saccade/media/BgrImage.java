package dev.saccade.media;

import org.bytedeco.opencv.opencv_core.Mat;

/**
 * A decoded image on the heap, for code that does not otherwise use OpenCV.
 *
 * @param pixels blue, green and red, row by row
 */
public record BgrImage(int width, int height, byte[] pixels) {
    /**
     * Decodes a JPEG or PNG file that is not part of a sequence.
     *
     * @throws BadImageException if the bytes are no usable image
     */
    public static BgrImage decode(byte[] file) {
        ImageHeader header = ImageHeader.read(file);
        try (Mat image = new Mat()) {
            if (!ImageCodec.decodeColour(file, new BitDepth(), image)) {
                throw new BadImageException("the " + (header.jpeg() ? "JPEG" : "PNG") + " image is damaged");
            }
            return new BgrImage(image.cols(), image.rows(), ImageCodec.samplesOf(image));
        }
    }
}
