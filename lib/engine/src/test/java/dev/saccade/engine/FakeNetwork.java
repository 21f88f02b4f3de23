package dev.saccade.engine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.InferenceRequest;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Takes a set time a pixel on a clock of its own, and says that bright pixels are the last class. */
public final class FakeNetwork implements Network {
    final AtomicLong clock = new AtomicLong();
    public final List<Size> calls = new ArrayList<>();
    /** For an input of 480x360. */
    double wholeFrameMs = 100;

    /** Whether it gives the opposite answer, with the same certainty. */
    public boolean wrong;

    /** How sure it is. */
    public float logitGap = 12;

    /** Whether it throws. */
    boolean failing;

    int aborted;
    private final ModelInfo info;

    /** Takes any input size if {@code fixedInput} is null. */
    public FakeNetwork(Size fixedInput, int classes) {
        this(
                fixedInput == null
                        ? describe(classes).build()
                        : describe(classes).fixedInput(fixedInput).build());
    }

    FakeNetwork(ModelInfo info) {
        this.info = info;
    }

    static ModelInfo.Builder describe(int classes) {
        return ModelInfo.builder("fake" + classes, Collections.nCopies(classes, "class"))
                .inputMultiple(4)
                .outputStride(2)
                .mirror(true);
    }

    /** Moves a clock on by a call's time, or to its deadline, and returns whether the call finished. */
    static boolean spend(AtomicLong clock, long nanos, InferenceRequest request) {
        long limitNanos = request.deadline().remainingNanos();
        clock.addAndGet(Math.max(0, Math.min(nanos, limitNanos)));
        return nanos <= limitNanos;
    }

    @Override
    public ModelInfo info() {
        return info;
    }

    @Override
    public Runner runner() {
        return request -> {
            if (failing) {
                throw new ModelException("the fake network fails");
            }
            Size size = request.inputSize();
            long nanos = (long) (1e6 * wholeFrameMs * size.area() / (480 * 360));
            if (!spend(clock, nanos, request)) {
                aborted++;
                return Optional.empty();
            }
            calls.add(size);
            byte[] bgr = request.pixels();
            Size out = size.half();
            int last = info.classes().size() - 1;
            float[] logits = new float[(last + 1) * out.area()];
            for (int at = 0; at < out.area(); at++) {
                boolean bright = (bgr[6 * (at / out.width() * size.width() + at % out.width())] & 255) > 150;
                logits[(bright != wrong ? last : 0) * out.area() + at] = logitGap;
            }
            return Optional.of(new Scores(Scores.Kind.LOGITS, out, last + 1, logits));
        };
    }
}
