package dev.saccade.engine.model;

/**
 * What a network runs on, and in which precision.
 *
 * @param threads how many cores one call may use
 */
public record Compute(int threads, boolean cuda, Precision precision) {
    /** One core of the CPU, with the model's INT8 twin if it has one. */
    public static final Compute ONE_CORE = new Compute(1, false);

    /** With {@link Precision#AUTO}. */
    public Compute(int threads, boolean cuda) {
        this(threads, cuda, Precision.AUTO);
    }

    /** The same device in another precision. */
    public Compute withPrecision(Precision other) {
        return new Compute(threads, cuda, other);
    }

    /** ONNX Runtime's CUDA provider has no integer convolution, so it would run a twin on the CPU. */
    boolean prefersInt8() {
        return precision == Precision.AUTO && !cuda;
    }
}
