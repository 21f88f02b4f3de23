package dev.saccade.cli;

import dev.saccade.protocol.Timings;
import java.util.List;
import java.util.Map;

/** Timings records for tests that stand in for the processor. They are of partition 0, with no deadline. */
final class TestTimings {
    private TestTimings() {}

    /** Of a whole frame whose offset is its number. */
    static Timings segmented(String camera, long frame) {
        return of(camera, frame, Timings.Status.SEGMENTED, frame, 1, false);
    }

    static Timings of(String camera, long frame, Timings.Status status, long offset, double totalMs, boolean damaged) {
        return new Timings(
                camera,
                frame,
                status,
                0,
                offset,
                "full",
                null,
                totalMs,
                0,
                1,
                1,
                0,
                0,
                Map.of("model", totalMs),
                null,
                List.of(),
                damaged);
    }
}
