package dev.saccade.engine.internal.codec;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.image.MaskRuns;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.pipeline.FrameLabels;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.MaskPngEncoder;
import java.util.Optional;
import java.util.function.Function;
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
        return convert(
                frame,
                runs -> OutputImage.ofPng(
                        runs.size(), maskEncoder.encode(runs.size().width(), runs.rows())));
    }

    /** Copies a frame's output as pixels. They are encoded only if someone asks for a file. */
    public Output toPixels(FrameLabels frame) {
        return convert(frame, runs -> OutputImage.ofPixels(runs.size(), runs.toPixels(), OutputEncoder::encodeMask));
    }

    /** Confidence is known for each cell. Interpolating it would add nothing, and make its file ten times larger. */
    private static Output convert(FrameLabels frame, Function<LabelRuns, OutputImage> form) {
        LabelRuns labels = frame.labels();
        return new Output(
                form.apply(labels),
                new MaskRuns(labels),
                frame.confidence().map(cells -> form.apply(LabelRuns.scaled(cells, labels.size()))));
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

    @Override
    public void close() {
        image.close();
        scaled.close();
    }
}
