package dev.saccade.processor;

import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.protocol.FrameHeaders;
import java.util.OptionalLong;

/** Gives the engine an image file or a decoded picture, with the budget and time that its headers call for. */
final class EngineAdapter {
    private final ProcessorSettings settings;
    private final SegmenterPool segmenters;

    /** A frame, ready to be segmented. */
    interface Job {
        Segmentation run(Segmenter segmenter);
    }

    EngineAdapter(ProcessorSettings settings, SegmenterPool segmenters) {
        this.segmenters = segmenters;
        this.settings = settings;
    }

    Job ofImage(Camera camera, FrameHeaders headers, byte[] file) {
        Budget budget = settings.budgetOf(camera.id(), headers);
        Long captureNs = headers.captureNs();
        return segmenter -> captureNs == null
                ? segmenter.segment(camera.state(), file, budget)
                : segmenter.segment(camera.state(), file, budget, captureNs);
    }

    Job ofPicture(Camera camera, FrameHeaders headers, Picture picture) {
        Budget budget = settings.budgetOf(camera.id(), headers);
        Long captureNs = headers.captureNs();
        return segmenter -> segmenter.segment(
                camera.state(),
                new ScalablePicture(picture, segmenters.scalerOf(segmenter)),
                budget,
                captureNs == null ? OptionalLong.empty() : OptionalLong.of(captureNs));
    }

    private record ScalablePicture(Picture picture, PictureScaler scaler) implements ScalableImage {
        @Override
        public Size size() {
            return new Size(picture.width(), picture.height());
        }

        @Override
        public void scaleTo(Size size, byte[] bgr) {
            scaler.toBgr(picture, size.width(), size.height(), bgr);
        }
    }
}
