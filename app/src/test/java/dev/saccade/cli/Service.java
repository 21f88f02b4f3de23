package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One command's run as a process of its own, which can be signalled. */
final class Service implements AutoCloseable {
    private final Process process;
    private final Path log;

    Service(Path folder, Object... args) throws IOException {
        this("-Djava.io.tmpdir=" + folder, folder, args);
    }

    Service(String jvmOption, Path folder, Object... args) throws IOException {
        this(Map.of(), jvmOption, folder, args);
    }

    Service(Map<String, String> environment, String jvmOption, Path folder, Object... args) throws IOException {
        log = Files.createTempFile(folder, "service", ".log");
        Stream<Object> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "@" + Needs.ROOT.resolve("app/src/main/bin/jvm.options"),
                // These three make the start cheaper, which is most of a test's time.
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-BytecodeVerificationRemote",
                "-Djava.io.tmpdir=" + folder,
                jvmOption,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName());
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(java, Arrays.stream(args))
                        .map(String::valueOf)
                        .toList())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("SACCADE_STATE", folder.resolve("state").toString());
        builder.environment().put("OPENBLAS_NUM_THREADS", "1");
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** A page of a service's {@code --metrics} port. */
    static String get(int port, String path) throws IOException {
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    /** Waits for a pattern in the output, and returns its last group. */
    String await(String pattern) throws Exception {
        Needs.eventually(pattern, () -> Pattern.compile(pattern).matcher(log()).find() || !process.isAlive());
        Matcher matcher = Pattern.compile(pattern).matcher(log());
        assertThat(matcher.find()).as(log()).isTrue();
        return matcher.group(matcher.groupCount());
    }

    int exitStatus() throws Exception {
        assertThat(process.waitFor(120, TimeUnit.SECONDS)).as(log()).isTrue();
        return process.exitValue();
    }

    /** Sends SIGTERM, and returns the exit code. */
    int terminate() throws Exception {
        process.destroy();
        return exitStatus();
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
