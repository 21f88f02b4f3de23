package dev.saccade.tflite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.Table;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** A FlatBuffers table, whose fields are read by their place in the schema, from 0. Absent ones are 0 or empty. */
final class FlatTable extends Table {
    /** Stands for a table that is absent. */
    private static final FlatTable EMPTY = root(new byte[] {8, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0});

    private FlatTable(int position, ByteBuffer file) {
        __reset(position, file);
    }

    static FlatTable root(byte[] file) {
        ByteBuffer buffer = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        return new FlatTable(buffer.getInt(0), buffer);
    }

    private static int slot(int field) {
        return 4 + 2 * field;
    }

    boolean has(int field) {
        return __offset(slot(field)) != 0;
    }

    private int positionOf(int field) {
        return bb_pos + __offset(slot(field));
    }

    int int8(int field) {
        return has(field) ? bb.get(positionOf(field)) : 0;
    }

    int int32(int field) {
        return has(field) ? bb.getInt(positionOf(field)) : 0;
    }

    String text(int field) {
        return UTF_8.decode(vector(field, 1)).toString();
    }

    FlatTable table(int field) {
        return has(field) ? new FlatTable(__indirect(positionOf(field)), bb) : EMPTY;
    }

    List<FlatTable> tables(int field) {
        ByteBuffer offsets = vector(field, Integer.BYTES);
        return IntStream.range(0, offsets.remaining() / Integer.BYTES)
                .mapToObj(i -> new FlatTable(__indirect(__vector(__offset(slot(field))) + Integer.BYTES * i), bb))
                .toList();
    }

    /** A view of a vector's elements. */
    ByteBuffer vector(int field, int elementBytes) {
        return (has(field) ? __vector_as_bytebuffer(slot(field), elementBytes).slice() : ByteBuffer.allocate(0))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    List<Integer> ints(int field) {
        IntBuffer values = vector(field, Integer.BYTES).asIntBuffer();
        return IntStream.range(0, values.remaining()).mapToObj(values::get).toList();
    }
}
