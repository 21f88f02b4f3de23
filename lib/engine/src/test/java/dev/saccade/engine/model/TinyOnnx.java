package dev.saccade.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes a one-input ONNX graph, as protobuf by hand. The numbers are the fields of {@code onnx.proto}. */
final class TinyOnnx {
    static final int FLOAT = 1;
    static final int UINT8 = 2;
    static final int INT8 = 3;
    static final int INT64 = 7;
    static final int FLOAT16 = 10;

    private final ByteArrayOutputStream graph = new ByteArrayOutputStream();
    private final ByteArrayOutputStream metadata = new ByteArrayOutputStream();
    private String last = "in";

    /** A side of -1 is free. */
    TinyOnnx(int type, int... shape) {
        graph.writeBytes(field(11, value(last, type, shape)));
    }

    /** With no sides, the shape is left unsaid. */
    private static byte[] value(String name, int type, int... shape) {
        byte[] dimensions = join(Arrays.stream(shape)
                .mapToObj(side -> field(1, side < 0 ? new byte[0] : number(1, side)))
                .toArray(byte[][]::new));
        return join(
                text(1, name),
                field(2, field(1, join(number(1, type), shape.length == 0 ? new byte[0] : field(2, dimensions)))));
    }

    TinyOnnx then(String operator, byte[]... attributes) {
        String next = last + "_" + operator;
        graph.writeBytes(field(1, join(text(1, last), text(2, next), text(4, operator), join(attributes))));
        last = next;
        return this;
    }

    /** Adds a constant, whose values are given as little-endian bytes. */
    TinyOnnx constant(String name, int type, byte[] values, int... shape) {
        byte[] dimensions =
                join(Arrays.stream(shape).mapToObj(side -> number(1, side)).toArray(byte[][]::new));
        graph.writeBytes(field(5, join(dimensions, number(2, type), text(8, name), field(9, values))));
        return this;
    }

    /** Adds a constant list of 64-bit integers, such as a shape. */
    TinyOnnx integers(String name, long... values) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(values);
        return constant(name, INT64, bytes.array(), values.length);
    }

    /** Adds an output of this shape that is filled with the input's mean. It leaves the chain as it is. */
    TinyOnnx filledOutput(String name, long... shape) {
        integers(name + " shape", shape);
        graph.writeBytes(
                field(1, join(inputs("in"), text(2, name + " mean"), text(4, "ReduceMean"), attribute("keepdims", 0))));
        aside(name, "Expand", name + " mean", name + " shape");
        graph.writeBytes(field(12, value(name, FLOAT)));
        return this;
    }

    /** Adds one float, which is kept in another file. */
    TinyOnnx externalConstant(String name, String location) {
        graph.writeBytes(field(5, externalTensor(name, location)));
        return this;
    }

    /** An attribute that holds a graph, whose one node has a tensor that is kept in another file. */
    static byte[] branchWithExternalTensor(String location) {
        return field(5, field(6, field(1, field(5, field(5, externalTensor("inner", location))))));
    }

    private static byte[] externalTensor(String name, String location) {
        return join(
                number(1, 1),
                number(2, FLOAT),
                text(8, name),
                field(13, join(text(1, "location"), text(2, location))),
                field(13, join(text(1, "offset"), text(2, "0"))),
                number(14, 1));
    }

    /** Adds an operator outside the chain that leads from the input. */
    TinyOnnx aside(String output, String operator, String... inputs) {
        graph.writeBytes(field(1, join(inputs(inputs), text(2, output), text(4, operator))));
        return this;
    }

    TinyOnnx metadata(String key, String value) {
        metadata.writeBytes(field(14, join(text(1, key), text(2, value))));
        return this;
    }

    /** An operator's further inputs, to be given to {@link #then} like an attribute. */
    static byte[] inputs(String... names) {
        return join(Arrays.stream(names).map(name -> text(1, name)).toArray(byte[][]::new));
    }

    TinyOnnx output(String name, int type, int... shape) {
        graph.writeBytes(field(1, join(text(1, last), text(2, name), text(4, "Identity"))));
        graph.writeBytes(field(12, value(name, type, shape)));
        return this;
    }

    byte[] bytes() {
        return join(
                number(1, 8),
                field(8, number(2, 13)),
                field(7, join(text(2, "tiny"), graph.toByteArray())),
                metadata.toByteArray());
    }

    static byte[] attribute(String name, int value) {
        return field(5, join(text(1, name), number(3, value), number(20, 2)));
    }

    static byte[] attributes(String name, int... values) {
        return field(
                5,
                join(
                        text(1, name),
                        join(Arrays.stream(values)
                                .mapToObj(value -> number(8, value))
                                .toArray(byte[][]::new)),
                        number(20, 7)));
    }

    private static byte[] text(int field, String text) {
        return field(field, text.getBytes(UTF_8));
    }

    private static byte[] field(int field, byte[] content) {
        return join(varint(field << 3 | 2), varint(content.length), content);
    }

    private static byte[] number(int field, int value) {
        return join(varint(field << 3), varint(value));
    }

    private static byte[] varint(int value) {
        return value < 128 ? new byte[] {(byte) value} : join(new byte[] {(byte) (value | 128)}, varint(value >> 7));
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }
}
