package dev.saccade.engine.model;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.saccade.engine.image.Size;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a session and takes one of its outputs as floats. A workspace for one thread.
 *
 * <p>The runtime hands out a new array for each output, up to megabytes a frame. Once the shape that an input size
 * gives is known, a float output is written to this reader's own memory instead.
 */
final class SessionRunner {
    /** Several times the number of window sizes that one frame size gives. */
    private static final int MAX_SHAPES = 4096;

    private final String output;
    private final int classes;
    private final InputFormat format;
    private final Map<Size, TensorInfo> shapes = new HashMap<>();
    private FloatBuffer memory = FloatBuffer.allocate(0);
    private float[] values = new float[0];

    SessionRunner(String output, int classes, InputFormat format) {
        this.output = output;
        this.classes = classes;
        this.format = format;
    }

    /**
     * The next call may overwrite the tensor.
     *
     * @throws ModelException if the output cannot be a map, in words that follow the output's name
     */
    OutputTensor run(
            OrtSession session, Map<String, OnnxTensor> inputs, Size size, OrtSession.@Nullable RunOptions options)
            throws OrtException {
        TensorInfo known = shapes.get(size);
        if (known != null) {
            int count = reserve(known);
            try (OnnxTensor target = OnnxTensor.createTensor(
                    OrtEnvironment.getEnvironment(), memory.clear().limit(count), known.getShape())) {
                session.run(inputs, Set.of(), Map.of(output, target), options).close();
            }
            memory.get(0, values, 0, count);
            return OutputTensor.of(known, values, classes, size, format);
        }
        try (OrtSession.Result result = session.run(inputs, Set.of(output), options)) {
            if (!(result.get(0) instanceof OnnxTensor tensor)) {
                throw new ModelException("is not a tensor");
            }
            if (tensor.getInfo().type == OnnxJavaType.FLOAT
                    && shapes.size() < MAX_SHAPES
                    && isAsDeclared(session, tensor.getInfo().getShape())) {
                shapes.put(size, tensor.getInfo());
            }
            return OutputTensor.of(tensor.getInfo(), floats(tensor), classes, size, format);
        }
    }

    /**
     * Exporters often declare the output size that they traced with. The runtime ignores a mismatch when it allocates
     * the output itself, but fails when it is given the memory.
     */
    private boolean isAsDeclared(OrtSession session, long[] shape) throws OrtException {
        long[] declared = ((TensorInfo)
                        Objects.requireNonNull(session.getOutputInfo().get(output))
                                .getInfo())
                .getShape();
        return declared.length == 0
                || (declared.length == shape.length
                        && IntStream.range(0, shape.length)
                                .allMatch(axis -> declared[axis] < 0 || declared[axis] == shape[axis]));
    }

    private int reserve(TensorInfo info) {
        int count = Math.toIntExact(info.getNumElements());
        if (values.length < count) {
            values = new float[count];
            memory = ByteBuffer.allocateDirect(Float.BYTES * count)
                    .order(ByteOrder.nativeOrder())
                    .asFloatBuffer();
        }
        return count;
    }

    private static float[] floats(OnnxTensor tensor) {
        OnnxJavaType type = tensor.getInfo().type;
        if (type == OnnxJavaType.FLOAT || type == OnnxJavaType.FLOAT16) {
            FloatBuffer buffer = tensor.getFloatBuffer();
            float[] floats = buffer.hasArray() ? buffer.array() : new float[buffer.remaining()];
            if (!buffer.hasArray()) {
                buffer.get(floats);
            }
            return floats;
        }
        IntToDoubleFunction element = switch (type) {
            case INT64 -> tensor.getLongBuffer()::get;
            case INT32 -> tensor.getIntBuffer()::get;
            case DOUBLE -> tensor.getDoubleBuffer()::get;
            case UINT8, BOOL -> unsigned(tensor.getByteBuffer());
            default -> throw new ModelException("is of type " + type + ", which cannot be read");
        };
        float[] floats = new float[Math.toIntExact(tensor.getInfo().getNumElements())];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) element.applyAsDouble(i);
        }
        return floats;
    }

    private static IntToDoubleFunction unsigned(ByteBuffer bytes) {
        return i -> bytes.get(i) & 255;
    }
}
