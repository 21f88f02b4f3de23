package dev.saccade.tflite;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * One operator of a TFLite graph.
 *
 * @param name as TFLite's schema or the custom operator has it
 * @param inputs without the optional ones that are absent
 * @param options the built-in operator's own table
 * @param customOptions a custom operator's bytes
 */
record Operator(String name, List<Tensor> inputs, List<Tensor> outputs, FlatTable options, ByteBuffer customOptions) {
    Tensor input(int index) {
        return inputs.get(index);
    }

    Tensor output() {
        return outputs.get(0);
    }

    TfliteException unsupported(String form) {
        return new TfliteException("uses " + name + " " + form + ", which cannot be imported");
    }
}
