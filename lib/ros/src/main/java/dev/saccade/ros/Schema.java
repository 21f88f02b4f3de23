package dev.saccade.ros;

import java.util.Arrays;
import java.util.Objects;

/**
 * The definition of a message type, as a recording stores it. Schemas with the same content are equal.
 *
 * @param encoding the language of {@code data}, such as {@code ros2msg}; empty if only the type's name is known
 */
public record Schema(String name, String encoding, byte[] data) {
    @Override
    public boolean equals(Object other) {
        return other instanceof Schema schema
                && name.equals(schema.name)
                && encoding.equals(schema.encoding)
                && Arrays.equals(data, schema.data);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, encoding, data.length);
    }
}
