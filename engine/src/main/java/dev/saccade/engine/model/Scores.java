package dev.saccade.engine.model;

import dev.saccade.engine.belief.Upsampler;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * A network's output, at whatever stride it has.
 *
 * @param values for {@link Kind#IDS}, one class id a pixel; otherwise one plane for each class, row by row
 */
public record Scores(Kind kind, Size size, int classes, float[] values) {
    /** What the values are. */
    public enum Kind {
        LOGITS,
        PROBABILITIES,
        IDS
    }

    /** The scores as they are, for drawing their exact upsampled argmax. */
    public Upsampler.Field field() {
        int area = size.area();
        byte[] best = new byte[area];
        float[] most = Arrays.copyOf(values, area);
        for (int at = 0; kind == Kind.IDS && at < area; at++) {
            best[at] = (byte) (int) values[at];
        }
        for (int id = 1; kind != Kind.IDS && id < classes; id++) {
            for (int at = 0, from = id * area; at < area; at++, from++) {
                if (values[from] > most[at]) {
                    most[at] = values[from];
                    best[at] = (byte) id;
                }
            }
        }
        return new Upsampler.Field() {
            @Override
            public int best(int at) {
                return best[at] & 255;
            }

            @Override
            public float score(int at, int id) {
                return kind != Kind.IDS ? values[id * area + at] : best(at) == id ? 1 : 0;
            }

            @Override
            public int others() {
                return kind == Kind.IDS ? 0 : classes;
            }
        };
    }
}
