package dev.saccade.engine;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.InferenceRequest;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;

/**
 * A fixed camera of four times the working size, and a network that misses whatever is only a few of its pixels wide.
 */
final class Plaza {
    static final Size SIZE = new Size(1280, 720);

    /** Too small for the working size. */
    static final Box DISTANT = new Box(900, 200, 14, 40);

    private static final byte[] GROUND = ground();
    private static final int STRIDE = 4;

    private Plaza() {}

    private static byte[] ground() {
        byte[] bgr = new byte[3 * SIZE.area()];
        for (int at = 0; at < SIZE.area(); at++) {
            int x = at % SIZE.width();
            int y = at / SIZE.width();
            double texture = Math.sin(x / 27.0 + Math.sin(y / 61.0)) + Math.sin(y / 33.0 + 2 * Math.sin(x / 97.0));
            Arrays.fill(bgr, 3 * at, 3 * at + 3, (byte) (int) (60 + 12 * texture));
        }
        return bgr;
    }

    /** A frame with these bright boxes. */
    static byte[] with(Box... boxes) {
        return with((x, y) -> Arrays.stream(boxes).anyMatch(box -> box.contains(x, y)), boxes);
    }

    /** A frame that is bright where a rule says, within some boxes. */
    static byte[] with(BiPredicate<Integer, Integer> bright, Box... within) {
        byte[] bgr = GROUND.clone();
        for (Box box : within) {
            for (int y = box.top(); y < box.bottom(); y++) {
                for (int x = box.left(); x < box.right(); x++) {
                    if (bright.test(x, y)) {
                        Arrays.fill(bgr, 3 * (y * SIZE.width() + x), 3 * (y * SIZE.width() + x + 1), (byte) 220);
                    }
                }
            }
        }
        return bgr;
    }

    static void paint(byte[] bgr, Box box, int level) {
        for (int y = box.top(); y < box.bottom(); y++) {
            Arrays.fill(bgr, 3 * (y * SIZE.width() + box.left()), 3 * (y * SIZE.width() + box.right()), (byte) level);
        }
    }

    /** The fraction of a box that a mask gives to the bright class. */
    static double found(Segmentation result, Box box) {
        return (double) result.countPixels(zoneOf(box))[1] / box.size().area();
    }

    static Zone zoneOf(Box box) {
        double left = (double) box.left() / SIZE.width();
        double right = (double) box.right() / SIZE.width();
        double top = (double) box.top() / SIZE.height();
        double bottom = (double) box.bottom() / SIZE.height();
        return Zone.of(left, top, right, top, right, bottom, left, bottom);
    }

    static ModelInfo.Builder describe() {
        return ModelInfo.builder("blurred", List.of("ground", "bright"))
                .workingPixels(320 * 180)
                .inputMultiple(4)
                .outputStride(STRIDE)
                .mirror(true)
                .detail(4);
    }

    /**
     * Scores the mean brightness of 12 by 12 input pixels. It takes 5 ms for the working size on a clock of its own.
     */
    static final class Blurred implements Network {
        final AtomicLong clock = new AtomicLong();
        final List<InferenceRequest> requests = new ArrayList<>();

        /** The brightness from which a request's pixels are the second class. */
        ToIntFunction<InferenceRequest> threshold = request -> 140;

        private final ModelInfo info;

        Blurred(ModelInfo.Builder description) {
            info = description.build();
        }

        @Override
        public ModelInfo info() {
            return info;
        }

        @Override
        public Runner runner() {
            return request -> {
                long nanos = 5_000_000L * request.inputSize().area() / info.workingPixels();
                if (!FakeNetwork.spend(clock, nanos, request)) {
                    return Optional.empty();
                }
                requests.add(request);
                return Optional.of(score(request.pixels(), request.inputSize(), threshold.applyAsInt(request)));
            };
        }

        private static Scores score(byte[] bgr, Size size, int threshold) {
            Size out = new Size(size.width() / STRIDE, size.height() / STRIDE);
            float[] logits = new float[2 * out.area()];
            for (int at = 0; at < out.area(); at++) {
                int sum = 0;
                for (int i = 0; i < 36; i++) {
                    int x = Math.max(0, Math.min(size.width() - 1, at % out.width() * STRIDE - 3 + 2 * (i % 6)));
                    int y = Math.max(0, Math.min(size.height() - 1, at / out.width() * STRIDE - 3 + 2 * (i / 6)));
                    sum += bgr[3 * (y * size.width() + x)] & 255;
                }
                logits[out.area() + at] = (sum / 36f - threshold) / 8;
            }
            return new Scores(Scores.Kind.LOGITS, out, 2, logits);
        }
    }
}
