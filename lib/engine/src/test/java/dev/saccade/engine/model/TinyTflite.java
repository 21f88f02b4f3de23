package dev.saccade.engine.model;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes a TFLite file. The numbers are those of {@code schema.fbs}. Tensor 0 is the input, and the last the output. */
final class TinyTflite {
    static final int FLOAT = 0;
    static final int INT32 = 2;
    static final int UINT8 = 3;
    static final int INT8 = 9;

    private final FlatBufferBuilder file = new FlatBufferBuilder();
    private final List<Integer> buffers = new ArrayList<>(List.of(table(Map.of(), Map.of())));
    private final List<Integer> tensors = new ArrayList<>();
    private final List<Integer> codes = new ArrayList<>();
    private final List<Integer> operators = new ArrayList<>();

    /** A scale of 0 stands for no quantisation, and no values for a tensor that is computed. Returns its index. */
    int tensor(int type, List<Integer> shape, float scale, int zeroPoint, int... values) {
        ByteBuffer data = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        for (int value : values) {
            switch (type) {
                case FLOAT -> data.putFloat((float) value);
                case INT32 -> data.putInt(value);
                default -> data.put((byte) value);
            }
        }
        buffers.add(table(Map.of(), Map.of(0, file.createByteVector(data.flip()))));
        Map<Integer, Integer> children = new HashMap<>(Map.of(0, ints(shape)));
        if (scale > 0) {
            file.startVector(8, 1, 8);
            file.addLong(zeroPoint);
            int zeroPoints = file.endVector();
            children.put(4, table(Map.of(), Map.of(2, ints(List.of(Float.floatToIntBits(scale))), 3, zeroPoints)));
        }
        tensors.add(table(Map.of(1, type, 2, buffers.size() - 1), children));
        return tensors.size() - 1;
    }

    /** Its options are by field. Returns its output. */
    int operator(int code, Map<Integer, Integer> options, List<Integer> inputs, int output) {
        codes.add(table(Map.of(3, code), Map.of()));
        operators.add(table(
                Map.of(0, codes.size() - 1),
                Map.of(1, ints(inputs), 2, ints(List.of(output)), 4, table(options, Map.of()))));
        return output;
    }

    byte[] bytes() {
        int graph = table(
                Map.of(),
                Map.of(
                        0,
                        tables(tensors),
                        1,
                        ints(List.of(0)),
                        2,
                        ints(List.of(tensors.size() - 1)),
                        3,
                        tables(operators)));
        file.finish(
                table(Map.of(0, 3), Map.of(1, tables(codes), 2, tables(List.of(graph)), 4, tables(buffers))), "TFL3");
        return file.sizedByteArray();
    }

    /** A small number reads the same as one byte or four. */
    private int table(Map<Integer, Integer> numbers, Map<Integer, Integer> children) {
        file.startTable(8);
        new TreeMap<>(numbers).forEach((field, value) -> file.addInt(field, value, 0));
        new TreeMap<>(children).forEach((field, offset) -> file.addOffset(field, offset, 0));
        return file.endTable();
    }

    private int ints(List<Integer> values) {
        file.startVector(4, values.size(), 4);
        for (int i = values.size() - 1; i >= 0; i--) {
            file.addInt(values.get(i));
        }
        return file.endVector();
    }

    private int tables(List<Integer> offsets) {
        return file.createVectorOfTables(
                offsets.stream().mapToInt(Integer::intValue).toArray());
    }
}
