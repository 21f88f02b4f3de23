package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.open.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings in SQLite, whole, split, compressed and damaged. */
class RosSqliteTest extends RosRecordingsFixture {
    private static List<String> listing(Path folder) throws IOException {
        List<String> files =
                new ArrayList<>(List.of(Files.getLastModifiedTime(folder).toString()));
        for (Path file : Street.listed(folder, "")) {
            files.add(file + " " + Arrays.hashCode(Files.readAllBytes(file)));
        }
        return files;
    }

    @ParameterizedTest
    @ValueSource(strings = {"bag", "split", "killed", "by-file", "by-message"})
    void sqliteRecordingsAreReadAndLeftAsTheyWere(String name) throws IOException {
        Path bag = recordings.resolve(name);
        List<String> before = listing(bag);
        assertThat(shown(read(bag, PACKETS))).isEqualTo(expected("clip.h264", 0));
        assertThat(listing(bag)).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aSqliteFileIsReadUnderAnyNameAndWhileAnotherProgramHasLockedIt() throws Exception {
        Path file = Files.copy(recordings.resolve("bag/bag.db3"), folder.resolve("bag.db3"));
        try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN EXCLUSIVE");
            assertThat(read(file, PACKETS)).hasSize(FRAMES);
        }
        assertThat(read(Files.move(file, folder.resolve("50% of #1 & more.DB3")), PACKETS))
                .hasSize(FRAMES);
    }

    @Test
    void aFoldersMetadataSaysWhichOfItsFilesAreTheRecording() throws IOException {
        for (String name : List.of("bag/bag.db3", "bag/metadata.yaml", "robot.mcap")) {
            Files.copy(recordings.resolve(name), folder.resolve(Path.of(name).getFileName()));
        }
        Files.copy(recordings.resolve("by-file/by-file.db3.zstd"), folder.resolve("bag.db3.zstd"));
        assertThat(Sources.rosRecordingFiles(folder.toString())).containsExactly(folder.resolve("bag.db3"));
    }
}
