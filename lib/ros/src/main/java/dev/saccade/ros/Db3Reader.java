package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a rosbag2 recording in SQLite, a {@code .db3} file, one message at a time. Its tables have gained columns over
 * the releases of ROS, and only since Iron has it held its types' definitions.
 */
final class Db3Reader implements RecordingReader {
    private static final byte[] ZSTD_MAGIC = {0x28, (byte) 0xB5, 0x2F, (byte) 0xFD};
    private static final int SQLITE_CORRUPT = 11;
    private static final int SQLITE_NOTADB = 26;

    private final Db3File file;
    private final Map<Long, Channel> channels = new LinkedHashMap<>();
    private final Statement statement;
    private final ResultSet messages;
    private @Nullable Connection connection;

    /** Takes over the file. */
    Db3Reader(Db3File file, Predicate<Channel> wanted) throws IOException {
        this.file = file;
        try {
            connection = file.connect();
            statement = connection.createStatement();
            // Otherwise SQLite refuses the whole of a file that is cut short. The file itself stays read-only.
            statement.execute("PRAGMA writable_schema = ON");
            if (!hasTable("topics") || !hasTable("messages")) {
                throw new RosFormatException("it is no rosbag2 recording: it lacks the tables of topics and messages");
            }
            readChannels();
            String wantedIds = channels.entrySet().stream()
                    .filter(entry -> wanted.test(entry.getValue()))
                    .map(entry -> entry.getKey().toString())
                    .collect(Collectors.joining(","));
            // The order of ids is that of writing, which video must be decoded in, and it needs no sorting.
            messages = statement.executeQuery("SELECT topic_id, timestamp, length(data), CASE WHEN length(data) <= "
                    + MAX_MESSAGE_BYTES + " THEN data END FROM messages WHERE topic_id IN (" + wantedIds
                    + ") ORDER BY id");
        } catch (SQLException e) {
            close();
            throw explain(e);
        } catch (RosFormatException e) {
            close();
            throw e;
        }
    }

    private boolean hasTable(String name) throws SQLException {
        return !rows("PRAGMA table_info(" + name + ")").isEmpty();
    }

    private void readChannels() throws SQLException {
        Map<String, Schema> schemas = new HashMap<>();
        if (hasTable("message_definitions")) {
            for (Map<String, String> row : rows("SELECT * FROM message_definitions")) {
                String type = row.getOrDefault("topic_type", "");
                byte[] definition =
                        row.getOrDefault("encoded_message_definition", "").getBytes(UTF_8);
                String encoding = row.getOrDefault("encoding", "");
                if (encoding.equals("ros2msg") || encoding.equals("ros2idl")) {
                    schemas.put(type, new Schema(type, encoding, definition));
                }
            }
        }
        for (Map<String, String> row : rows("SELECT CAST(id AS INTEGER) AS number, * FROM topics ORDER BY id")) {
            // These are the keys that rosbag2 itself gives a channel in MCAP.
            Map<String, String> metadata = new LinkedHashMap<>();
            metadata.put(Channel.QOS_PROFILES, row.getOrDefault("offered_qos_profiles", ""));
            String typeHash = row.getOrDefault("type_description_hash", "");
            if (!typeHash.isEmpty()) {
                metadata.put("topic_type_hash", typeHash);
            }
            channels.put(
                    Long.valueOf(row.getOrDefault("number", "0")),
                    new Channel(
                            row.getOrDefault("name", ""),
                            schemas.computeIfAbsent(row.getOrDefault("type", ""), StandardTypes::schemaOf),
                            row.getOrDefault("serialization_format", ""),
                            metadata));
        }
    }

    /** Each row's values by column name, without those that are null. */
    private List<Map<String, String>> rows(String query) throws SQLException {
        List<Map<String, String>> rows = new ArrayList<>();
        try (ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                Map<String, String> row = new HashMap<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    String value = result.getString(column);
                    if (value != null) {
                        row.put(result.getMetaData().getColumnLabel(column), value);
                    }
                }
                rows.add(row);
            }
        }
        return rows;
    }

    @Override
    public List<Channel> channels() {
        return List.copyOf(channels.values());
    }

    @Override
    public @Nullable RecordedMessage next() throws IOException {
        try {
            if (!messages.next()) {
                return null;
            }
            Channel channel = Objects.requireNonNull(channels.get(messages.getLong(1)));
            long timeNs = Math.max(0, messages.getLong(2));
            byte[] data = unpack(Objects.requireNonNullElse(messages.getBytes(4), new byte[0]));
            if (Math.max(messages.getLong(3), data.length) > MAX_MESSAGE_BYTES) {
                throw new RosFormatException("a message on " + channel.topic() + " is over 128 MB");
            }
            return new RecordedMessage(channel, 0, new MessageTimes(timeNs, timeNs), data);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Undoes rosbag2's {@code --compression-mode message}. CDR starts with a zero, so it is never taken for zstd. */
    private static byte[] unpack(byte[] data) throws IOException {
        if (!Arrays.equals(Arrays.copyOf(data, ZSTD_MAGIC.length), ZSTD_MAGIC)) {
            return data;
        }
        try (InputStream in = new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(data))) {
            return in.readNBytes(MAX_MESSAGE_BYTES + 1);
        }
    }

    private static IOException explain(SQLException error) {
        return switch (error.getErrorCode()) {
            case SQLITE_CORRUPT -> new RosFormatException("it is cut short or damaged");
            case SQLITE_NOTADB -> new RosFormatException("it is not a SQLite file");
            default -> new IOException("SQLite cannot read it: " + error.getMessage(), error);
        };
    }

    @Override
    public void close() throws IOException {
        try (file) {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            throw explain(e);
        }
    }
}
