package dev.saccade.bench;

/** In per cent: pixels right, the mean of each class's recall, and the mean intersection over union. */
public record Accuracy(double global, double perClass, double miou) {}
