package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;

/**
 * The definitions of common ROS 2 types, for {@code .db3} recordings from Humble and earlier. Those name their types
 * without defining them, but a program that opens an MCAP file expects to find the definitions in it.
 */
final class StandardTypes {
    private static final Properties FIELDS = load();

    private StandardTypes() {}

    private static Properties load() {
        Properties fields = new Properties();
        try (InputStream in = StandardTypes.class.getResourceAsStream("standard-types.properties")) {
            fields.load(Objects.requireNonNull(in));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return fields;
    }

    /** The schema of a type such as {@code tf2_msgs/msg/TFMessage}. That of an unknown type has only its name. */
    static Schema schemaOf(String type) {
        String name = type.replace("/msg/", "/");
        if (!FIELDS.containsKey(name)) {
            return new Schema(type, "", new byte[0]);
        }
        Set<String> nested = new LinkedHashSet<>();
        addNestedTypes(name, nested);
        StringBuilder definition = new StringBuilder(String.join("\n", fieldsOf(name)));
        nested.forEach(other ->
                definition.append(RosMessage.part(other, fieldsOf(other).toArray(String[]::new))));
        return new Schema(type, "ros2msg", definition.toString().getBytes(UTF_8));
    }

    private static List<String> fieldsOf(String name) {
        return List.of(FIELDS.getProperty(name).split(", ", -1));
    }

    private static void addNestedTypes(String name, Set<String> found) {
        for (String field : fieldsOf(name)) {
            String fieldType = field.replaceFirst("[ \\[].*", "");
            if (fieldType.contains("/") && found.add(fieldType)) {
                addNestedTypes(fieldType, found);
            }
        }
    }
}
