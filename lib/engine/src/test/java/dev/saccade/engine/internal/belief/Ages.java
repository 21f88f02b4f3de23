package dev.saccade.engine.internal.belief;

import java.util.stream.IntStream;

public final class Ages {
    private Ages() {}

    public static int greatestIn(Belief belief) {
        return IntStream.range(0, belief.age().length)
                .map(at -> belief.age()[at] & 255)
                .max()
                .orElseThrow();
    }
}
