package dev.saccade.sink;

import dev.saccade.ros.McapWriter;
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

/** Writes every camera's results to one MCAP file. */
public final class McapOutput implements Output {
    private final Path wanted;
    private final Consumer<Path> opened;
    private final RosResults ros = new RosResults();
    private final Map<String, List<String>> classesWritten = new HashMap<>();
    private @Nullable McapWriter writer;

    /** The file is made with the first mask; if the name is taken, a number is added to it. */
    public McapOutput(Path file, Consumer<Path> opened) {
        wanted = file;
        this.opened = opened;
        FileOutput.requireWritable(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    }

    @Override
    public void accept(Result result) throws IOException {
        for (RosResults.Outgoing outgoing : ros.of(result)) {
            if (writer == null) {
                Path file = CameraFolder.unused(wanted);
                writer = new McapWriter(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW));
                opened.accept(file);
            }
            if (outgoing.isNews(classesWritten)) {
                writer.write(outgoing.topic(), outgoing.message(), outgoing.latched());
            }
        }
    }

    @Override
    public void flush() throws IOException {
        if (writer != null) {
            writer.finishChunk();
        }
    }

    @Override
    public void close() throws IOException {
        try (ros) {
            if (writer != null) {
                writer.close();
            }
        }
    }
}
