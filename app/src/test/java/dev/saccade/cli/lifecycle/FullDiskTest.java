package dev.saccade.cli.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.ClusterException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullDiskTest {
    @TempDir
    Path folder;

    @Test
    void theSystemsMessageIsFoundHoweverItIsWrapped() {
        Path out = folder.resolve("not/made/yet");
        IOException full = new IOException("No space left on device");
        for (Throwable error : List.of(
                full,
                new UncheckedIOException("cannot write the output", full),
                new ExceptionInInitializerError(new RuntimeException("no library", full)),
                new ClusterException(
                        "the processor stopped", new Exception("While appending: No space left on device")),
                new FileSystemException("file", null, "Disk quota exceeded"))) {
            assertThat(FullDisk.explain(error, List.of(out)).orElseThrow())
                    .matches("the disk that holds \\S+ is full; free some space.*");
        }
    }

    @Test
    void otherFailuresOnADiskWithRoomAreLeftAlone() {
        for (Throwable error : List.of(
                new IOException("Input/output error"),
                new NoSuchFileException("file"),
                new UnsatisfiedLinkError("wrong ELF class"),
                new IllegalStateException())) {
            assertThat(FullDisk.explain(error, List.of(folder))).isEmpty();
        }
    }
}
