package dev.saccade.engine.internal.codec;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/**
 * Three consecutive 480x360 frames of a drive along a generated street, for warming up. They are the {@code scene}
 * module's built-in drive at 0, 0.05 and 0.1 seconds.
 */
public final class SampleFrames {
    private SampleFrames() {}

    /** The frames in order, as JPEG files. */
    public static List<byte[]> files() {
        return List.of(file(0), file(1), file(2));
    }

    private static byte[] file(int index) {
        try (InputStream in =
                Objects.requireNonNull(SampleFrames.class.getResourceAsStream("sample-" + index + ".jpg"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
