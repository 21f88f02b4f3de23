package dev.saccade.processor;

import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;

/** Is told of results on the stream threads as they are made, which is before their transaction commits. */
public interface ResultListener {
    /** Takes no notice. */
    ResultListener NONE = new ResultListener() {};

    /** Called for every record of the frames topic. */
    default void onTimings(Timings timings) {}

    /** Called for every mask. */
    default void onStats(Stats stats) {}
}
