package dev.saccade.inference.dense;

/** A relaxed labelling, planar, and why its solver stopped. */
record Estimate(float[][] y, Solution.Stop stop) {}
