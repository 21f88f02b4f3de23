package dev.saccade.processor;

import dev.saccade.engine.Segmentation;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.Region;
import dev.saccade.protocol.FrameHeaders;
import java.util.OptionalLong;

/** Gives the engine an image file or a decoded picture, with the budget and time that its headers call for. */
final class EngineAdapter {
    private final ProcessorSettings settings;

    /** A frame, ready to be segmented by a segmenter of its camera's profile. */
    interface Job {
        Segmentation run(CameraProfile profile, Segmenter segmenter);
    }

    EngineAdapter(ProcessorSettings settings) {
        this.settings = settings;
    }

    Job ofImage(Camera camera, FrameHeaders headers, byte[] file) {
        boolean live = settings.isLive(headers);
        Long captureNs = headers.captureNs();
        return (profile, segmenter) -> captureNs == null
                ? segmenter.segment(profile.applyTo(camera.state()), file, profile.budgetOf(live))
                : segmenter.segment(profile.applyTo(camera.state()), file, profile.budgetOf(live), captureNs);
    }

    Job ofPicture(Camera camera, FrameHeaders headers, Picture picture) {
        boolean live = settings.isLive(headers);
        Long captureNs = headers.captureNs();
        return (profile, segmenter) -> segmenter.segment(
                profile.applyTo(camera.state()),
                new ScalablePicture(picture, profile.segmenters().scalerOf(segmenter)),
                profile.budgetOf(live),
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

        @Override
        public void scaleTo(Box box, Size size, byte[] bgr) {
            Region region = new Region(box.left(), box.top(), box.width(), box.height());
            scaler.toBgr(picture, region, size.width(), size.height(), bgr);
        }

        @Override
        public boolean scalesBoxesAlone() {
            return PictureScaler.readsRegionsAlone(picture);
        }

        @Override
        public void scaleBrightnessTo(Size size, byte[] levels) {
            scaler.toLuma(picture, size.width(), size.height(), levels);
        }
    }
}
