package dev.saccade.ingest.source;

import dev.saccade.media.ImageCodec;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import org.jspecify.annotations.Nullable;

/** The source {@code builtin:drive}: 20 seconds of a generated street. */
final class DriveSource implements Source {
    private static final int FRAMES_PER_SECOND = 30;
    private static final int FRAMES = 20 * FRAMES_PER_SECOND;

    private final Drive drive = new Drive(Drive.BUILT_IN_SEED, 480, 360);
    private final String camera;
    private int frame;

    DriveSource(String camera) {
        this.camera = camera;
    }

    @Override
    public @Nullable SourceFrame next() {
        if (frame == FRAMES) {
            return null;
        }
        double seconds = (double) frame++ / FRAMES_PER_SECOND;
        Picture picture = drive.at(seconds);
        return SourceFrame.at(
                camera,
                ImageCodec.encodeJpeg(picture.width(), picture.height(), picture.bgr()),
                Math.round(seconds * 1e9));
    }

    @Override
    public long expectedFrames() {
        return FRAMES;
    }
}
