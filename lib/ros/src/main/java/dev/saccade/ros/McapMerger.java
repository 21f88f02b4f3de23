package dev.saccade.ros;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies several recordings into one indexed MCAP file, interleaved by log time. Messages, schemas, channels,
 * attachments and metadata keep their bytes. It holds one message of each recording, one chunk, and the index.
 */
public final class McapMerger {
    private final McapWriter writer;
    private final List<String> faults = new ArrayList<>();
    private final Set<String> undefinedTypes = new TreeSet<>();

    /**
     * One recording.
     *
     * @param files in order
     * @param renaming gives each topic's name in the merged file
     */
    public record Input(List<Path> files, UnaryOperator<String> renaming) {}

    /**
     * What the merged file lacks.
     *
     * @param faults what could not be read; everything before a file's fault is copied
     * @param undefinedTypes types whose messages are copied, but for which there is no definition
     */
    public record Report(List<String> faults, Set<String> undefinedTypes) {}

    private McapMerger(McapWriter writer) {
        this.writer = writer;
    }

    /** Writes the file and closes the stream. Throws if it cannot write, or once {@code cancelled} is true. */
    public static Report merge(List<Input> inputs, OutputStream out, BooleanSupplier cancelled) throws IOException {
        boolean allRos2 = inputs.stream()
                .flatMap(input -> input.files().stream().limit(1))
                .allMatch(McapMerger::isRos2);
        try (McapWriter writer = new McapWriter(out, allRos2 ? Mcap.ROS2_PROFILE : "")) {
            McapMerger merger = new McapMerger(writer);
            merger.copy(inputs, cancelled);
            return new Report(merger.faults, merger.undefinedTypes);
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static boolean isRos2(Path file) {
        if (RecordingReader.isSqlite(file)) {
            return true;
        }
        try (McapReader reader = McapReader.open(file, channel -> false)) {
            return reader.profile().equals(Mcap.ROS2_PROFILE);
        } catch (IOException reportedWhenItIsCopied) {
            return true;
        }
    }

    private void copy(List<Input> inputs, BooleanSupplier cancelled) throws IOException {
        List<Cursor> cursors = inputs.stream().map(Cursor::new).toList();
        try {
            for (Cursor cursor : cursors) {
                cursor.advance();
            }
            for (Cursor next = earliest(cursors); next != null; next = earliest(cursors)) {
                if (cancelled.getAsBoolean()) {
                    throw new InterruptedIOException("it was stopped");
                }
                next.copyMessage();
                next.advance();
            }
        } finally {
            for (Cursor cursor : cursors) {
                cursor.closeFile();
            }
        }
    }

    /** Of equal times the first input's wins, so that an image comes before its mask. */
    private static @Nullable Cursor earliest(List<Cursor> cursors) {
        return cursors.stream()
                .filter(cursor -> cursor.message != null)
                .min(Comparator.comparingLong(Cursor::logNs))
                .orElse(null);
    }

    /** The next message of one recording. */
    private final class Cursor {
        private final Deque<Path> files;
        private final UnaryOperator<String> renaming;
        /** For the open file, whose reader gives all of a channel's messages the same object. */
        private final IdentityHashMap<Channel, Integer> channelIds = new IdentityHashMap<>();

        private @Nullable RecordingReader reader;
        private @Nullable RecordedMessage message;

        Cursor(Input input) {
            files = new ArrayDeque<>(input.files());
            renaming = input.renaming();
        }

        long logNs() {
            return Objects.requireNonNull(message).times().logNs();
        }

        void copyMessage() throws IOException {
            RecordedMessage copied = Objects.requireNonNull(message);
            writer.write(channelId(copied.channel()), copied.sequence(), copied.times(), copied.data());
        }

        private int channelId(Channel channel) throws IOException {
            Integer id = channelIds.get(channel);
            if (id == null) {
                id = writer.channelId(new Channel(
                        renaming.apply(channel.topic()), channel.schema(), channel.encoding(), channel.metadata()));
                channelIds.put(channel, id);
            }
            Schema schema = channel.schema();
            if (schema != null && schema.encoding().isEmpty()) {
                undefinedTypes.add(schema.name());
            }
            return id;
        }

        /** Reads the next message, which is null after the last file. */
        void advance() throws IOException {
            message = null;
            while (!files.isEmpty() && (message = read(files.element())) == null) {
                // Topics that had no message are kept too.
                for (Channel channel : reader == null ? List.<Channel>of() : reader.channels()) {
                    channelId(channel);
                }
                closeFile();
                files.remove();
            }
        }

        private @Nullable RecordedMessage read(Path file) {
            try {
                if (reader == null) {
                    reader = RecordingReader.open(file, channel -> true);
                    if (reader instanceof McapReader mcap) {
                        mcap.onAttachmentOrMetadata((opcode, record) -> copyRecord(file, opcode, record));
                    }
                }
                return reader.next();
            } catch (IOException e) {
                faults.add(file + ": " + e.getMessage());
                return null;
            }
        }

        void closeFile() throws IOException {
            RecordingReader open = reader;
            reader = null;
            channelIds.clear();
            if (open != null) {
                open.close();
            }
        }
    }

    /** A failure to write is unchecked here, so that it is not taken for a fault of the file that is being read. */
    private void copyRecord(Path file, int opcode, Section record) throws IOException {
        if (record.left() > RecordingReader.MAX_MESSAGE_BYTES) {
            faults.add(file + ": an attachment or metadata record is over 128 MB");
            return;
        }
        McapExtra extra = McapExtra.parse(opcode, record.bytes((int) record.left()));
        try {
            writer.write(extra);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }
}
