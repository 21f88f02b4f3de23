package dev.saccade.sink.output;

import dev.saccade.ros.McapWriter;
import dev.saccade.ros.MessageTimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * MCAP files that are written one after another. A file's index is held in memory until the file is closed, so a file
 * is full when its index grows large.
 */
final class McapSeries implements AutoCloseable {
    /** MCAP allows 65,535 in a file, and a result adds up to four. */
    private static final int MAX_TOPICS = 65_000;

    private final long maxIndexBytes;
    private final Map<String, List<String>> classesWritten = new HashMap<>();
    private @Nullable McapWriter writer;
    private @Nullable Path file;

    McapSeries(long maxIndexBytes) {
        this.maxIndexBytes = maxIndexBytes;
    }

    /** The open file; null if there is none, or it is full. */
    @Nullable
    Path fileWithRoom() {
        return writer == null || writer.indexBytes() > maxIndexBytes || writer.topicCount() > MAX_TOPICS ? null : file;
    }

    /** Closes any open file, and starts the next. If the name is taken, a number is added to it. */
    Path startFile(Path wanted) throws IOException {
        close();
        Path next = UniqueNames.file(wanted);
        writer = new McapWriter(Files.newOutputStream(next, StandardOpenOption.CREATE_NEW));
        file = next;
        return next;
    }

    /** Adds a message to the open file. */
    void write(RosConverter.TopicMessage outgoing, MessageTimes times) throws IOException {
        if (outgoing.needsSending(classesWritten)) {
            Objects.requireNonNull(writer).write(outgoing.topic(), outgoing.message(), outgoing.latched(), times);
        }
    }

    void flush() throws IOException {
        if (writer != null) {
            writer.finishChunk();
        }
    }

    /** Closes the open file, if there is one. */
    @Override
    public void close() throws IOException {
        McapWriter finished = writer;
        writer = null;
        classesWritten.clear();
        if (finished != null) {
            finished.close();
        }
    }
}
