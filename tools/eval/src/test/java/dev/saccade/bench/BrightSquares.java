package dev.saccade.bench;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.media.MaskPngEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Frames of bright boxes on a dark ground, and a network that labels bright pixels 1. */
final class BrightSquares implements Network {
    static final int DARK = 40;
    static final int THRESHOLD = 128;

    private final ModelInfo info =
            ModelInfo.builder("bright", List.of("dark", "bright")).mirror(true).build();

    static byte[] frame(Size size, int brightness, Box... boxes) {
        byte[] grey = new byte[size.area()];
        Arrays.fill(grey, (byte) DARK);
        for (Box box : boxes) {
            for (int y = box.top(); y < box.bottom(); y++) {
                Arrays.fill(grey, y * size.width() + box.left(), y * size.width() + box.right(), (byte) brightness);
            }
        }
        return new MaskPngEncoder().encode(size.width(), size.height(), grey);
    }

    @Override
    public ModelInfo info() {
        return info;
    }

    @Override
    public Runner runner() {
        return request -> {
            byte[] bgr = request.pixels();
            float[] logits = new float[2 * request.inputSize().area()];
            for (int at = 0, area = logits.length / 2; at < area; at++) {
                logits[area + at] = ((bgr[3 * at] & 255) - THRESHOLD) / 16f;
            }
            return Optional.of(new Scores(Scores.Kind.LOGITS, request.inputSize(), 2, logits));
        };
    }
}
