package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The fields of a small Protobuf message, by number. One that the message lacks is 0 or empty, as in proto3. */
final class ProtobufFields {
    /** Above the field numbers of every message that is read here. Higher ones are passed over. */
    private static final int MAX_FIELDS = 16;

    private static final int VARINT = 0;
    private static final int FIXED_64 = 1;
    private static final int LENGTH_DELIMITED = 2;
    private static final int FIXED_32 = 5;
    private static final byte[] EMPTY = {};

    private final long[] numbers = new long[MAX_FIELDS];
    private final byte[][] contents = new byte[MAX_FIELDS][];

    ProtobufFields(byte[] message) throws RosFormatException {
        Arrays.fill(contents, EMPTY);
        ByteBuffer in = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        try {
            while (in.hasRemaining()) {
                readField(in);
            }
        } catch (BufferUnderflowException e) {
            throw new RosFormatException("the message is cut short");
        }
    }

    private void readField(ByteBuffer in) throws RosFormatException {
        long tag = varint(in);
        long number = 0;
        byte[] content = EMPTY;
        switch ((int) (tag & 7)) {
            case VARINT -> number = varint(in);
            case FIXED_64 -> number = in.getLong();
            case FIXED_32 -> number = in.getInt();
            case LENGTH_DELIMITED -> {
                long length = varint(in);
                if (length < 0 || length > in.remaining()) {
                    throw new BufferUnderflowException();
                }
                content = new byte[(int) length];
                in.get(content);
            }
            default -> throw new RosFormatException("the message is not Protobuf");
        }
        long field = tag >>> 3;
        if (field < MAX_FIELDS) {
            numbers[(int) field] = number;
            contents[(int) field] = content;
        }
    }

    /** Seven bits a byte, lowest first; the top bit says that another byte follows. */
    private static long varint(ByteBuffer in) throws RosFormatException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new RosFormatException("the message is not Protobuf");
    }

    int integer(int field) {
        return (int) numbers[field];
    }

    byte[] bytes(int field) {
        return contents[field];
    }

    String text(int field) {
        return new String(contents[field], UTF_8);
    }

    /** A {@code google.protobuf.Timestamp}, whose fields are seconds and nanoseconds. */
    long timeNs(int field) throws RosFormatException {
        long[] parts = new ProtobufFields(contents[field]).numbers;
        return parts[1] * 1_000_000_000 + parts[2];
    }
}
