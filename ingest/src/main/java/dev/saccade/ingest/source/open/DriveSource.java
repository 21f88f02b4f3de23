package dev.saccade.ingest.source.open;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.ImageCodec;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import org.jspecify.annotations.Nullable;

/** The source {@code builtin:drive}: 20 seconds of a generated street. */
final class DriveSource implements Source {
    private static final int FRAMES_PER_SECOND = 30;
    private static final int FRAMES = 20 * FRAMES_PER_SECOND;

    private final Drive drive = new Drive(Drive.BUILT_IN_SEED, 480, 360);
    private final CameraSpec camera;
    private int frame;

    DriveSource(CameraSpec camera) {
        this.camera = camera;
    }

    @Override
    public @Nullable SourceFrame next() {
        while (frame < FRAMES) {
            double seconds = (double) frame++ / FRAMES_PER_SECOND;
            long captureNs = Math.round(seconds * 1e9);
            FrameSelector.Choice choice = camera.selector().next(captureNs);
            if (choice.selected()) {
                Picture picture = drive.at(seconds);
                byte[] jpeg = ImageCodec.encodeJpeg(picture.width(), picture.height(), picture.bgr());
                return SourceFrame.numbered(camera.id(), jpeg, captureNs, choice.number());
            }
        }
        return null;
    }

    @Override
    public long expectedFrames() {
        return camera.selector().expected(FRAMES, FRAMES_PER_SECOND);
    }
}
