package dev.saccade.engine.model;

/** Which of a card's model files to run. A card with no {@code "int8"} file runs its {@code "onnx"} file either way. */
public enum Precision {
    /** The card's INT8 twin on the CPU, where it is faster, and the float model on CUDA. */
    AUTO,
    /** The float model, on any device. */
    FLOAT
}
