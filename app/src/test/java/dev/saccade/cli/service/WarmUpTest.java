package dev.saccade.cli.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.options.Converters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The full warm-up is left out only where no frame can have a deadline. */
class WarmUpTest {
    private static RunCommand parse(String... args) {
        RunCommand run = new RunCommand();
        CommandLine command = new CommandLine(run).setCaseInsensitiveEnumValuesAllowed(true);
        Converters.register(command);
        command.parseArgs(args);
        return run;
    }

    @ParameterizedTest
    @CsvSource({
        "--budget=auto, false",
        "--budget=20%, false",
        "--budget=full, false",
        "--budget=33ms, true",
        "--camera-budget=door=50ms, true"
    })
    void aRecordingHasDeadlinesOnlyUnderATimeBudget(String option, boolean expected) {
        ProcessingOptions processing = parse(option).processing;
        assertThat(processing.hasDeadlines(/* mayBeLive= */ false, Stream.empty()))
                .isEqualTo(expected);
        assertThat(processing.hasDeadlines(/* mayBeLive= */ true, Stream.empty()))
                .isTrue();
    }

    @Test
    void onlyFilesFoldersAndTheDriveAreSurelyRecordings(@TempDir Path folder) throws IOException {
        String clip = Files.createFile(folder.resolve("clip.mp4")).toString();
        assertThat(parse().mayBeLive()).isFalse();
        assertThat(parse(clip, folder.toString(), "builtin:drive").mayBeLive()).isFalse();
        for (String live : List.of("--live", "rtsp://127.0.0.1/door", "http://127.0.0.1/clip.mp4", "camera:0")) {
            assertThat(parse(clip, live).mayBeLive()).as(live).isTrue();
        }
    }
}
