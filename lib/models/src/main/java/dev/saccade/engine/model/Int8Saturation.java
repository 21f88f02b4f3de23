package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;

/**
 * Keeps models with full 8-bit weights right on x86 CPUs without VNNI.
 *
 * <p>There, ONNX Runtime's fastest kernel adds two products of a byte and a weight in 16 bits. The sum saturates for
 * weights beyond 64 either way, and the scores come out wrong. Its {@code session.x64quantprecision} option moves such
 * layers to a slower, exact kernel, and leaves the others alone. The runtime's own test for when that is needed also
 * holds on CPUs with AMX, which do not saturate, so a small product is tried instead.
 */
final class Int8Saturation {
    /** Multiplies a 4x4 matrix of uint8, {@code a}, by one of int8, {@code b}, with ONNX's {@code MatMulInteger}. */
    private static final ModelFile PRODUCT = new ModelFile.Bundled("integer-product.onnx");

    private static final int SIDE = 4;
    /** The exact kernel needs converted weights, and the conversion fails so when two layers share a constant. */
    private static final String SHARED_CONSTANT_ERROR = "Attempt to replace the existing tensor";

    private Int8Saturation() {}

    /** Opens a session whose integer sums on the CPU are exact. It may change the options. */
    static OrtSession openExact(ModelFile file, OrtEnvironment environment, OrtSession.SessionOptions options)
            throws OrtException {
        if (!saturates(environment)) {
            return file.open(environment, options);
        }
        options.addConfigEntry("session.x64quantprecision", "1");
        try {
            return file.open(environment, options);
        } catch (OrtException e) {
            requireSharedConstant(e);
        }
        // Layers between QuantizeLinear and DequantizeLinear nodes then run in float, and need no conversion.
        options.addConfigEntry("session.disable_quant_qdq", "1");
        try {
            return file.open(environment, options);
        } catch (OrtException e) {
            requireSharedConstant(e);
            throw new ModelException(
                    file + " has 8-bit weights that would overflow on this CPU, which has no VNNI, and ONNX Runtime"
                            + " cannot convert them; use the float model, or quantise that with tools/training/quantise.py",
                    e);
        }
    }

    private static void requireSharedConstant(OrtException error) throws OrtException {
        if (!String.valueOf(error.getMessage()).contains(SHARED_CONSTANT_ERROR)) {
            throw error;
        }
    }

    /** Whether the runtime's default kernel gets a sum of the largest products wrong on this CPU. */
    static boolean saturates(OrtEnvironment environment) throws OrtException {
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(1);
            try (OrtSession session = PRODUCT.open(environment, options);
                    OnnxTensor a = filled(environment, 255, OnnxJavaType.UINT8);
                    OnnxTensor b = filled(environment, 127, OnnxJavaType.INT8);
                    OrtSession.Result result = session.run(Map.of("a", a, "b", b))) {
                return ((OnnxTensor) result.get(0)).getIntBuffer().get(0) != SIDE * 255 * 127;
            }
        }
    }

    private static OnnxTensor filled(OrtEnvironment environment, int value, OnnxJavaType type) throws OrtException {
        byte[] values = new byte[SIDE * SIDE];
        Arrays.fill(values, (byte) value);
        return OnnxTensor.createTensor(environment, ByteBuffer.wrap(values), new long[] {SIDE, SIDE}, type);
    }
}
