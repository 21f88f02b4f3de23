package dev.saccade.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Makes test clips with the ffmpeg program. Without it a test skips, except in CI, where it fails. */
public final class Clips {
    private Clips() {}

    /** A camera that takes every frame, as the command line does by default. */
    public static CameraSpec camera(String id) {
        return new CameraSpec(id, new FrameSelector(null, Long.MAX_VALUE), FrameFormat.AUTO);
    }

    /** Writes a clip of 10 frames a second, with a keyframe each second. */
    public static void make(Path folder, int seconds, String output) throws Exception {
        ffmpeg(
                folder,
                "-f lavfi -i testsrc2=s=160x120:r=10 -t " + seconds + " -c:v libx264 -preset ultrafast -qp 5 -g 10 "
                        + output);
    }

    /** Runs ffmpeg with arguments that hold no spaces. */
    public static void ffmpeg(Path folder, String arguments) throws Exception {
        boolean present = Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(path -> Files.isExecutable(Path.of(path, "ffmpeg")));
        assumeTrue(present || "true".equals(System.getenv("CI")), "ffmpeg is not on the PATH");
        String command = "ffmpeg -nostdin -v error -y " + arguments;
        run(folder, Stream.of(command.split(" ", -1)).toList());
    }

    public static void run(Path folder, List<String> command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
