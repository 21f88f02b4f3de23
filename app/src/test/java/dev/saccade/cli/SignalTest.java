package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.lifecycle.Shutdown;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The exit code after SIGTERM. */
@Tag("slow")
class SignalTest {
    @TempDir
    Path folder;

    @Test
    void aServiceThatStopsInOrderExitsWithZero() throws Exception {
        String frames = Cluster.topics("signal").frames();
        String bootstrap = Cluster.bootstrap();
        try (Service ingest = new Service(
                folder,
                "ingest",
                "builtin:drive",
                "--frames=3",
                "--keep-running",
                "--prefix=signal",
                "--bootstrap",
                bootstrap)) {
            Needs.eventually("frames", () -> Cluster.read(bootstrap, frames).size() == 3);
            // Time to see the end of the source, at which it would otherwise exit and print its summary.
            Thread.sleep(500);
            assertThat(ingest.log()).doesNotContain("Published");
            assertThat(ingest.terminate()).as(ingest.log()).isZero();
            assertThat(ingest.log()).contains("Published 3 frames");
        }
    }

    @Test
    void aRecordingThatIsCutShortIsNoSuccess() throws Exception {
        try (Service run = new Service(folder, "run", "--no-viewer", "--no-files")) {
            run.await("Model: ");
            assertThat(run.terminate()).as(run.log()).isEqualTo(ExitCode.FAILED);
            assertThat(run.log()).contains(Shutdown.UNFINISHED);
        }
    }
}
