package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.ros.McapMerger;
import dev.saccade.sink.output.McapMergedFile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The file that holds a recording together with its results. */
@Tag("slow")
class RosMergeTest extends RosRecordingsFixture {
    private McapMergedFile.Written merge(Path source, String name, Path... results) throws IOException {
        return new McapMergedFile(folder.resolve(name), List.of(Sources.rosRecordingFiles(source.toString())))
                .write(List.of(results), () -> false);
    }

    @Test
    void aMergedFileBesideItsSourceIsNotPartOfTheRecording() throws IOException {
        Path source = Files.copy(recordings.resolve("robot.mcap"), folder.resolve("robot.mcap"));
        Path merged = merge(source, "all.mcap").file();
        assertThat(Sources.rosRecordingFiles(folder.toString())).containsExactly(source);
        Files.delete(source);
        assertThat(Sources.rosRecordingFiles(folder.toString())).containsExactly(merged);
    }

    @Test
    void aRecordingInACamerasFileNeedsItsTopicAndCanBeMerged() throws Exception {
        Path source = Files.copy(recordings.resolve("robot.mcap"), folder.resolve("robot.mcap"));
        String camera = "cameras:\n  - id: front\n    source: robot.mcap\n";
        Path site = Files.writeString(folder.resolve("cameras.yaml"), camera);
        Path merged = folder.resolve("all.mcap");
        Object[] command = {
            "run",
            "--cameras",
            site,
            "--merged-mcap",
            merged,
            "--out",
            folder.resolve("out"),
            "--no-viewer",
            "--bootstrap",
            Cluster.bootstrap(),
            "--prefix",
            "recorded-site",
            "--partitions",
            1
        };
        assertThat(Cli.run(command).err()).contains("line 3", "needs a `topic`");
        Files.writeString(site, camera + "    topic: /video\n");
        Cli.run(command).succeeded();
        assertThat(peer("check_mcap", source, merged)).contains("2 topics are whole");
        assertThat(read(merged, PACKETS, "/saccade/front/mask")).hasSize(FRAMES);
    }

    @Test
    void aSqliteFileThatIsCutShortGivesItsGoodFramesAndThenAnError() throws IOException {
        byte[] whole = Files.readAllBytes(recordings.resolve("bag/bag.db3"));
        Path cut = Files.write(folder.resolve("cut.db3"), Arrays.copyOf(whole, whole.length - 4096));
        List<SourceFrame> good = new ArrayList<>();
        assertThatThrownBy(() -> Street.read(cut, good)).hasMessageContaining("cut short");
        assertThat(good).hasSizeBetween(1, FRAMES - 1);
        assertThat(merge(cut, "merged.mcap").report().faults())
                .singleElement()
                .asString()
                .contains("cut short");
    }

    @Test
    void theMergedFileHoldsAllOfItsSource() throws Exception {
        Path mcap = recordings.resolve("topics.mcap");
        assertThat(peer("check_mcap", mcap, merge(mcap, "a.mcap").file())).contains("22 topics are whole");
        Path split = merge(recordings.resolve("split"), "b.mcap").file();
        assertThat(peer("check_bag", recordings.resolve("bag"), split)).contains("60 messages are whole");
    }

    @Test
    void theTypesThatAnOldRecordingOnlyNamesAreDefinedAsRosDefinesThem() throws Exception {
        McapMergedFile.Written written = merge(recordings.resolve("types"), "types.mcap");
        assertThat(written.report()).isEqualTo(new McapMerger.Report(List.of(), Set.of("acme/msg/Wheel")));
        assertThat(peer("check_types", written.file())).startsWith("1 type is undefined");
    }

    @Test
    void aMergeThatIsStoppedLeavesNoFile() {
        McapMergedFile merged =
                new McapMergedFile(folder.resolve("all.mcap"), List.of(List.of(recordings.resolve("robot.mcap"))));
        assertThatThrownBy(() -> merged.write(List.of(), () -> true)).isInstanceOf(InterruptedIOException.class);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void runMergesResultsAtTheirFramesTimesAndOverwritesNothing() throws Exception {
        Path source = Files.copy(recordings.resolve("robot.mcap"), folder.resolve("robot.mcap"));
        Cli run = Cli.run(
                        "run",
                        source,
                        "--merged-mcap",
                        source,
                        "--out",
                        folder.resolve("out"),
                        "--no-files",
                        "--no-viewer")
                .succeeded();
        Path merged = folder.resolve("robot-2.mcap");
        assertThat(run.out()).contains("30 segmented", merged.toString());
        assertThat(source).hasSameBinaryContentAs(recordings.resolve("robot.mcap"));
        assertThat(peer("check_mcap", source, merged)).contains("2 topics are whole");
        assertThat(peer("check_times", merged)).contains("30 results");

        // As a source, its results are neither segmented nor mixed with new ones.
        assertThat(read(merged, PACKETS)).map(SourceFrame::camera).containsOnly("video");
        Path again =
                merge(merged, "again.mcap", folder.resolve("out/saccade.mcap")).file();
        for (String topic : List.of("/saccade/video/mask", "/previous/saccade/video/mask")) {
            assertThat(read(again, PACKETS, topic)).hasSize(FRAMES);
        }
    }

    @Test
    void mergingNeedsARecording() {
        Cli run = Cli.run("run", "--merged-mcap", folder.resolve("all.mcap"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("needs a ROS recording");
    }
}
