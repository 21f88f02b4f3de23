package dev.saccade.engine.internal.codec;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.image.MaskRuns;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.pipeline.FrameLabels;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.MaskPngEncoder;
import java.util.Optional;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * Copies the core's labels and confidence out of its workspaces, as PNG files or as pixels. A workspace for one thread.
 */
public final class OutputEncoder implements AutoCloseable {
    private final MaskPngEncoder maskEncoder = new MaskPngEncoder();
    private final Mat image = new Mat();
    private final Mat scaled = new Mat();

    /** A frame's mask, the same as runs, and its confidence at the same size if that was asked for. */
    public record Output(OutputImage mask, MaskRuns runs, Optional<OutputImage> confidence) {}

    /** Encodes a frame's output as PNG files. */
    public Output toFiles(FrameLabels frame) {
        Size size = frame.labels().size();
        return new Output(
                OutputImage.ofPng(
                        size, maskEncoder.encode(size.width(), frame.labels().rows())),
                new MaskRuns(frame.labels()),
                frame.confidence().map(confidence -> OutputImage.ofPng(size, toPng(confidence, size))));
    }

    /** Copies a frame's output as pixels. They are encoded only if someone asks for a file. */
    public Output toPixels(FrameLabels frame) {
        Size size = frame.labels().size();
        return new Output(
                OutputImage.ofPixels(size, frame.labels().toPixels(), OutputEncoder::encodeMask),
                new MaskRuns(frame.labels()),
                frame.confidence()
                        .map(confidence ->
                                OutputImage.ofPixels(size, read(scale(confidence, size)), OutputEncoder::encodeGrey)));
    }

    /** Encodes any grey image, scaled smoothly to a size. */
    public byte[] toPng(GreyImage grey, Size size) {
        return ImageCodec.encodePng(scale(grey, size));
    }

    private Mat scale(GreyImage grey, Size size) {
        image.create(grey.size().height(), grey.size().width(), opencv_core.CV_8UC1);
        try (BytePointer data = image.data()) {
            data.put(grey.pixels(), 0, grey.size().area());
        }
        return size.equals(grey.size()) ? image : WorkingFrame.resize(image, scaled, size);
    }

    private static byte[] encodeMask(GreyImage mask) {
        return new MaskPngEncoder().encode(mask.size().width(), mask.size().height(), mask.pixels());
    }

    private static byte[] encodeGrey(GreyImage grey) {
        try (OutputEncoder encoder = new OutputEncoder()) {
            return encoder.toPng(grey, grey.size());
        }
    }

    /** Copies a grey image to the heap. */
    static byte[] read(Mat grey) {
        byte[] pixels = new byte[grey.cols() * grey.rows()];
        try (BytePointer data = grey.data()) {
            data.get(pixels);
        }
        return pixels;
    }

    @Override
    public void close() {
        image.close();
        scaled.close();
    }
}
