package dev.saccade.ros;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Timestamp;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;

/**
 * The fields of a small Protobuf message, by number. As in proto3, one that the message lacks is 0 or empty, and of one
 * that it repeats the last counts.
 */
final class ProtobufFields {
    private final UnknownFieldSet fields;

    ProtobufFields(byte[] message) throws RosFormatException {
        try {
            fields = UnknownFieldSet.parseFrom(message);
        } catch (InvalidProtocolBufferException e) {
            throw malformed();
        }
    }

    /** A {@code fixed32} or a {@code uint32}. */
    int integer(int field) {
        UnknownFieldSet.Field values = fields.getField(field);
        return last(values.getFixed32List(), last(values.getVarintList(), 0L).intValue());
    }

    byte[] bytes(int field) {
        return content(field).toByteArray();
    }

    String text(int field) {
        return content(field).toStringUtf8();
    }

    /** A {@code google.protobuf.Timestamp}. */
    long timeNs(int field) throws RosFormatException {
        try {
            Timestamp time = Timestamp.parseFrom(content(field));
            return time.getSeconds() * 1_000_000_000 + time.getNanos();
        } catch (InvalidProtocolBufferException e) {
            throw malformed();
        }
    }

    private ByteString content(int field) {
        return last(fields.getField(field).getLengthDelimitedList(), ByteString.EMPTY);
    }

    private static <T> T last(List<T> values, T otherwise) {
        return values.isEmpty() ? otherwise : values.get(values.size() - 1);
    }

    private static RosFormatException malformed() {
        return new RosFormatException("the message is cut short, or is not Protobuf");
    }
}
