package dev.saccade.ingest.source.video;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * What {@link StreamDecoder} makes of a frame.
 *
 * @param pixels null if it failed
 * @param restartId the index of the packet from which the picture can be made again
 */
record Shown(long number, Long captureNs, int width, int height, byte[] pixels, boolean damaged, long restartId) {
    /** The selected frames, in the order in which the decoder gives them. Every packet must have one result. */
    static List<Shown> decode(List<SourceFrame> frames) {
        List<Decoded> results = new ArrayList<>();
        List<Shown> shown = new ArrayList<>();
        try (StreamDecoder decoder = new StreamDecoder();
                PictureScaler scaler = new PictureScaler()) {
            for (int i = 0; i <= frames.size(); i++) {
                // Each is closed at once, as in the processor, so that the decoder uses its buffers again.
                for (Decoded result :
                        i < frames.size() ? decoder.decode(i, frames.get(i).packet()) : decoder.drain()) {
                    try (result) {
                        results.add(result);
                        SourceFrame frame = frames.get((int) result.id());
                        if (frame.isSelected()) {
                            shown.add(of(frame, result, scaler));
                        }
                    }
                }
            }
        }
        assertThat(results.stream().mapToLong(Decoded::id).sorted())
                .containsExactlyElementsOf(
                        LongStream.range(0, frames.size()).boxed().toList());
        return shown;
    }

    private static Shown of(SourceFrame frame, Decoded result, PictureScaler scaler) {
        if (!(result instanceof Decoded.Success success)) {
            return new Shown(frame.number(), frame.captureNs(), 0, 0, null, false, -1);
        }
        Picture picture = success.picture();
        byte[] bgr = new byte[3 * picture.width() * picture.height()];
        scaler.toBgr(picture, picture.width(), picture.height(), bgr);
        return new Shown(
                frame.number(),
                frame.captureNs(),
                picture.width(),
                picture.height(),
                bgr,
                success.damaged(),
                success.restartId());
    }

    /** A letter for each frame, by number: a dot if it is whole, d if it is marked as damaged, and x if it failed. */
    static String fates(List<Shown> frames) {
        return frames.stream()
                .sorted(Comparator.comparingLong(Shown::number))
                .map(frame -> frame.pixels == null ? "x" : frame.damaged ? "d" : ".")
                .collect(Collectors.joining());
    }

    /** Whether it has a picture that is not marked as damaged. */
    public boolean isWhole() {
        return pixels != null && !damaged;
    }

    @Override
    public String toString() {
        return number + " " + captureNs + " " + width + "x" + height + " " + Arrays.hashCode(pixels);
    }
}
