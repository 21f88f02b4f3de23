package dev.saccade.engine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.Calibration;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.model.Tuning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Takes a set time a pixel on a clock of its own, and says that bright pixels are the last class. */
final class FakeNetwork implements Network {
    final AtomicLong clock = new AtomicLong();
    final List<Size> calls = new ArrayList<>();
    double wholeFrameMs = 100;
    int aborted;
    private final ModelInfo info;

    FakeNetwork(Size fixed, int classes) {
        info = new ModelInfo(
                "fake" + classes,
                Collections.nCopies(classes, "class"),
                Collections.nCopies(classes, "#000000"),
                fixed,
                4,
                true,
                480 * 360,
                Tuning.DEFAULT,
                Calibration.NONE);
    }

    @Override
    public ModelInfo info() {
        return info;
    }

    @Override
    public Runner runner() {
        return (bgr, size, limitNanos) -> {
            long nanos = (long) (1e6 * wholeFrameMs * size.area() / (480 * 360));
            clock.addAndGet(Math.max(0, Math.min(nanos, limitNanos)));
            if (nanos > limitNanos) {
                aborted++;
                return null;
            }
            calls.add(size);
            Size out = size.half();
            int last = info.classes().size() - 1;
            float[] logits = new float[(last + 1) * out.area()];
            for (int at = 0; at < out.area(); at++) {
                logits[
                        ((bgr[6 * (at / out.width() * size.width() + at % out.width())] & 255) > 150 ? last : 0)
                                        * out.area()
                                + at] = 12;
            }
            return new Scores(Scores.Kind.LOGITS, out, last + 1, logits);
        };
    }

    @Override
    public void close() {}
}
