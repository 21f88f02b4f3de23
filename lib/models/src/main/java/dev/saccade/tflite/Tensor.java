package dev.saccade.tflite;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One tensor of a TFLite graph. Images are NHWC. The field numbers are those of TFLite's {@code schema.fbs}. */
final class Tensor {
    /** The element types that can be imported, with their numbers in the schema. */
    enum Type {
        FLOAT32(0, 4),
        FLOAT16(1, 2),
        INT32(2, 4),
        UINT8(3, 1),
        INT64(4, 8),
        INT8(9, 1);

        private final int code;
        private final int bytes;

        Type(int code, int bytes) {
            this.code = code;
            this.bytes = bytes;
        }
    }

    private final FlatTable table;
    private final List<Integer> shape;
    private final ByteBuffer data;
    private final FloatBuffer scales;
    private final LongBuffer zeroPoints;
    private final int quantisedAxis;

    Tensor(FlatTable table, List<FlatTable> buffers) {
        this.table = table;
        shape = table.ints(0);
        data = buffers.get(table.int32(2)).vector(0, 1);
        FlatTable quantisation = table.table(4);
        scales = quantisation.vector(2, Float.BYTES).asFloatBuffer();
        zeroPoints = quantisation.vector(3, Long.BYTES).asLongBuffer();
        quantisedAxis = quantisation.int32(6);
    }

    String name() {
        return table.text(3);
    }

    Type type() {
        int code = table.int8(1);
        return Arrays.stream(Type.values())
                .filter(type -> type.code == code)
                .findAny()
                .orElseThrow(() -> new TfliteException("has the tensor " + name() + " of element type " + code
                        + "; only float32, float16, int8 and uint8 models can be imported"));
    }

    List<Integer> shape() {
        return shape;
    }

    /** Its shape as four axes, with ones in front as in broadcasting. */
    List<Integer> nhwc() {
        if (shape.size() > 4) {
            throw new TfliteException("has the tensor " + name() + " of shape " + shape + ", with over four axes");
        }
        return Stream.concat(Collections.nCopies(4 - shape.size(), 1).stream(), shape.stream())
                .toList();
    }

    /** Its height and width. */
    List<Integer> sides() {
        return nhwc().subList(1, 3);
    }

    boolean isOnePixel() {
        return sides().equals(List.of(1, 1));
    }

    int channels() {
        return nhwc().get(3);
    }

    boolean isConstant() {
        return data.hasRemaining();
    }

    boolean isQuantised() {
        return scales.hasRemaining() && (type() == Type.UINT8 || type() == Type.INT8);
    }

    /** The scale of an index on the quantised axis, which is every index's unless it is quantised by channel. */
    float scale(int index) {
        return scales.get(scales.remaining() == 1 ? 0 : index);
    }

    /** Its zero point if its values are stored without sign: an int8 value is then 128 more. */
    int unsignedZeroPoint() {
        return (int) zeroPoints.get(0) + (type() == Type.INT8 ? 128 : 0);
    }

    /** A constant's whole numbers, as they are stored. */
    List<Integer> ints() {
        Type type = type();
        return IntStream.range(0, count()).mapToObj(i -> (int) stored(type, i)).toList();
    }

    /** A constant's real values. */
    float[] floats() {
        Type type = type();
        float[] values = new float[count()];
        int indices = scales.remaining();
        int step = indices <= 1 || shape.size() == 1 ? 1 : product(shape.subList(quantisedAxis + 1, shape.size()));
        boolean scaled = indices > 0 && type != Type.FLOAT32 && type != Type.FLOAT16;
        for (int i = 0; i < values.length; i++) {
            int index = scaled ? i / step % indices : 0;
            values[i] =
                    (float) (scaled ? (stored(type, i) - zeroPoints.get(index)) * scales.get(index) : stored(type, i));
        }
        return values;
    }

    private int count() {
        if ((long) product(shape) * type().bytes != data.remaining()) {
            throw new TfliteException("needs a constant of shape " + shape + " in " + name()
                    + ", which is computed, sparse or damaged; export it with a fixed input size");
        }
        return product(shape);
    }

    private static int product(List<Integer> sides) {
        return sides.stream().reduce(1, Math::multiplyExact);
    }

    private double stored(Type type, int i) {
        return switch (type) {
            case FLOAT32 -> data.getFloat(4 * i);
            case FLOAT16 -> halfToFloat(data.getShort(2 * i));
            case INT32 -> data.getInt(4 * i);
            case INT64 -> (double) data.getLong(8 * i);
            case UINT8 -> data.get(i) & 255;
            case INT8 -> data.get(i);
        };
    }

    /** Moves the exponent and fraction to their places in a float, and then corrects the exponent's bias. */
    private static float halfToFloat(short half) {
        return Math.copySign(Float.intBitsToFloat((half & 0x7FFF) << 13) * 0x1p112f, half);
    }
}
