package dev.saccade.bench;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.FrameDecoder;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.pipeline.Stopwatch;
import dev.saccade.engine.internal.render.LabelUpsampler;
import dev.saccade.engine.internal.render.ScoreGrid;
import dev.saccade.engine.internal.state.CameraHistory;
import dev.saccade.engine.model.Deadline;
import dev.saccade.engine.model.InferenceRequest;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.probe.Stage;
import dev.saccade.media.MaskPngEncoder;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The model on one padded box around what has changed, and the last mask elsewhere, with no flow and no fusion. The
 * padding only gives the model context: its labels are not used. A frame in which nothing changed reuses the last file.
 */
final class MotionGate implements MethodRunner {
    private final ModelInfo model;
    private final Network.Runner runner;
    private final WorkingFrame frame = new WorkingFrame();
    private final MaskPngEncoder png = new MaskPngEncoder();
    private @Nullable Sequence sequence;
    /** The labels of the frame's box, at the start. It is as large as the mask. */
    private byte[] boxLabels = new byte[0];

    private byte[] mask = new byte[0];
    private byte[] maskPng = new byte[0];

    /** Consecutive frames of one camera and one size. */
    private record Sequence(CameraHistory camera, Size source, FrameDifference difference) {}

    MotionGate(Network network) {
        model = network.info();
        runner = network.runner();
    }

    @Override
    public FrameOutcome segment(CameraHistory camera, byte[] image, OptionalLong captureNanos) {
        Stopwatch stopwatch = new Stopwatch(System::nanoTime);
        FrameDecoder.decode(image, model::workingSize, frame);
        stopwatch.lap(Stage.DECODE);
        Optional<Box> changed = findChange(camera);
        stopwatch.lap(Stage.SELECT);
        double observed = 0;
        if (changed.isPresent()) {
            Box box = withContext(changed.get());
            Size input = model.wholeInput(box.size());
            Scores scores = runner.run(new InferenceRequest(frame, box, input, false, Deadline.NONE))
                    .orElseThrow();
            stopwatch.lap(Stage.MODEL);
            // A run on the whole frame lacks no context anywhere, so all of it is used.
            paste(scores, toSource(box), toSource(box.size().equals(frame.size()) ? box : changed.get()));
            maskPng = png.encode(frame.source().width(), frame.source().height(), mask);
            stopwatch.lap(Stage.ENCODE);
            observed = (double) input.area() / model.wholeInput(frame.size()).area();
        }
        return new FrameOutcome(
                frame.source(), maskPng, Optional.empty(), stopwatch.totalMs(), stopwatch.stagesMs(), observed);
    }

    /** All of a sequence's first frame counts as changed. */
    private Optional<Box> findChange(CameraHistory camera) {
        if (sequence != null
                && sequence.camera().equals(camera)
                && sequence.source().equals(frame.source())) {
            return sequence.difference().update(frame);
        }
        sequence = new Sequence(camera, frame.source(), new FrameDifference(frame));
        mask = new byte[frame.source().area()];
        boxLabels = new byte[mask.length];
        return Optional.of(Box.of(frame.size()));
    }

    /** A fixed-size model takes as long for a box as for the whole frame, so it is given the whole frame. */
    private Box withContext(Box changed) {
        Size size = frame.size();
        if (model.fixedInput().isPresent()) {
            return Box.of(size);
        }
        Span across = withContext(changed.left(), changed.right(), size.width());
        Span down = withContext(changed.top(), changed.bottom(), size.height());
        return new Box(across.start(), down.start(), across.length(), down.length());
    }

    private record Span(int start, int length) {}

    /** Pads a range along one side, to a length that the model takes and in step with its output on a whole frame. */
    private Span withContext(int from, int to, int frameLength) {
        int step = model.windowStep();
        int padding = Math.max(model.contextPixels(), (model.minInputSide() - (to - from)) / 2);
        int start = Math.max(0, from - padding) / step * step;
        int wanted = Math.max(model.minInputSide(), Math.min(frameLength, to + padding) - start);
        int length = Math.min(frameLength, (wanted + step - 1) / step * step);
        return new Span(Math.min(start, frameLength - length), length);
    }

    private Box toSource(Box box) {
        Size source = frame.source();
        Size working = frame.size();
        int left = box.left() * source.width() / working.width();
        int top = box.top() * source.height() / working.height();
        // The far edges are rounded up, so that a box is not empty even in a tiny source.
        int right = (box.right() * source.width() + working.width() - 1) / working.width();
        int bottom = (box.bottom() * source.height() + working.height() - 1) / working.height();
        return new Box(left, top, right - left, bottom - top);
    }

    /** Draws scores that span {@code box} into the part of the mask that is {@code used}, which lies inside it. */
    private void paste(Scores scores, Box box, Box used) {
        new LabelUpsampler(scores.size(), box.size()).draw(ScoreGrid.of(scores)).fill(boxLabels);
        for (int y = used.top(); y < used.bottom(); y++) {
            int from = (y - box.top()) * box.width() + used.left() - box.left();
            System.arraycopy(boxLabels, from, mask, y * frame.source().width() + used.left(), used.width());
        }
    }

    @Override
    public void close() {
        frame.close();
    }
}
