package dev.saccade.sink.output;

import dev.saccade.protocol.FrameHeaders;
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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes every camera's results to an MCAP file. A file's index is held in memory until the file is closed, so when
 * the index grows large the results continue in a new file.
 */
public final class McapOutput implements Output {
    /** An index takes about 100 bytes for each flush, so one live camera reaches this in roughly three days. */
    private static final long MAX_INDEX_BYTES = 16 << 20;
    /** MCAP allows 65,535 in a file, and a result adds up to four. */
    private static final int MAX_TOPICS = 65_000;

    private final long maxIndexBytes;
    private final Path wanted;
    private final Consumer<Path> opened;
    private final RosConverter converter = new RosConverter();
    private final Map<String, List<String>> classesWritten = new HashMap<>();
    private @Nullable McapWriter writer;

    /** The file is made with the first mask; if the name is taken, a number is added to it. */
    public McapOutput(Path file, Consumer<Path> opened) {
        this(file, opened, MAX_INDEX_BYTES);
    }

    McapOutput(Path file, Consumer<Path> opened, long maxIndexBytes) {
        this.maxIndexBytes = maxIndexBytes;
        wanted = file;
        this.opened = opened;
        FileOutput.requireWritable(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    }

    @Override
    public void accept(Result result) throws IOException {
        if (writer != null && (writer.indexBytes() > maxIndexBytes || writer.topicCount() > MAX_TOPICS)) {
            closeFile();
        }
        for (RosConverter.TopicMessage outgoing : converter.convert(result)) {
            if (writer == null) {
                Path file = UniqueNames.file(wanted);
                writer = new McapWriter(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW));
                opened.accept(file);
            }
            if (outgoing.needsSending(classesWritten)) {
                writer.write(
                        outgoing.topic(),
                        outgoing.message(),
                        outgoing.latched(),
                        timesOf(result.headers(), outgoing.message().header().stampNs()));
            }
        }
    }

    /** Those of the frame's own message if it is from a recording, so that the two meet on a timeline; else its stamp. */
    private static MessageTimes timesOf(FrameHeaders headers, long stampNs) {
        long logNs = timeOr(headers.other(MessageTimes.LOG_HEADER), Math.max(0, stampNs));
        return new MessageTimes(logNs, timeOr(headers.other(MessageTimes.PUBLISH_HEADER), logNs));
    }

    /** Any producer can send these headers, so one that holds no time is ignored. */
    private static long timeOr(@Nullable String header, long otherwise) {
        try {
            long timeNs = header == null ? -1 : Long.parseLong(header.strip());
            return timeNs < 0 ? otherwise : timeNs;
        } catch (NumberFormatException e) {
            return otherwise;
        }
    }

    @Override
    public boolean needsEveryImage() {
        return true;
    }

    @Override
    public void flush() throws IOException {
        if (writer != null) {
            writer.finishChunk();
        }
    }

    @Override
    public void close() throws IOException {
        converter.close();
        closeFile();
    }

    private void closeFile() throws IOException {
        McapWriter finished = writer;
        writer = null;
        classesWritten.clear();
        if (finished != null) {
            finished.close();
        }
    }
}
