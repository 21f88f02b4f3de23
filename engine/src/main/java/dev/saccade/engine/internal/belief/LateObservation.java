package dev.saccade.engine.internal.belief;

/** A background probe's observation, and the flow from the frame that it saw to the current one. */
public record LateObservation(Observation observation, AccumulatedFlow flow) {}
