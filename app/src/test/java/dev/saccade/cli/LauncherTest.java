package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How {@code bin/saccade} chooses its options and keeps its class archive, with a script in place of the JVM. */
class LauncherTest {
    /** Prints its arguments. The archive that it makes holds its environment. */
    private static final String JAVA = """
            #!/bin/sh
            printf '%s\\n' "$@"
            for argument; do
                case $argument in
                    -XX:ArchiveClassesAtExit=*) env >"${argument#*=}"; exec test ! -e "$JAVA_HOME/broken" ;;
                esac
            done
            """;

    private Path home;
    private Path archive;

    @BeforeEach
    void install(@TempDir Path folder) throws IOException {
        home = folder.resolve("with a space");
        Path bin = Files.createDirectories(home.resolve("bin"));
        Files.copy(Needs.ROOT.resolve("app/src/main/bin/saccade"), bin.resolve("saccade"));
        assertThat(Files.writeString(bin.resolve("java"), JAVA).toFile().setExecutable(true))
                .isTrue();
        Path lib = Files.createDirectory(home.resolve("lib"));
        Files.createFile(lib.resolve("b.jar"));
        Files.createFile(lib.resolve("a.jar"));
        archive = lib.resolve("saccade.jsa");
    }

    private Cli launch(Map<String, String> environment, String... args) throws Exception {
        Path out = home.resolve("out.txt");
        Path err = home.resolve("err.txt");
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of(Needs.program("sh"), home + "/bin/saccade"), Stream.of(args))
                                .toList())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().retainAll(List.of("PATH"));
        builder.environment().putAll(Map.of("JAVA_HOME", home.toString(), "TMPDIR", home.toString()));
        builder.environment().putAll(environment);
        return new Cli(builder.start().waitFor(), Files.readString(out), Files.readString(err));
    }

    @Test
    void theArchiveIsMadeWithoutTheUsersSettingsAndEveryCommandThenUsesIt() throws Exception {
        assertThat(launch(Map.of(), "sink").succeeded().out()).doesNotContain("SharedArchiveFile");

        launch(Map.of("SACCADE_BOOTSTRAP", "production", "JAVA_OPTS", "-Dusers.own"), "--make-class-archive")
                .succeeded();

        assertThat(archive).content().doesNotContain("production", "users.own");
        assertThat(Path.of(archive + ".work")).doesNotExist();
        assertThat(launch(Map.of(), "sink").succeeded().out().lines())
                .contains(
                        "-XX:SharedArchiveFile=" + home + "/bin/../lib/saccade.jsa",
                        home + "/bin/../lib/a.jar:" + home + "/bin/../lib/b.jar");
        assertThat(launch(Map.of("JAVA_OPTS", "-Xshare:off"), "run").succeeded().out())
                .doesNotContain("SharedArchiveFile");
    }

    @ParameterizedTest
    @CsvSource({
        "sink --out run, '', -Xms160m -Xmx1g",
        "--config run -v sink --out label, '', -Xms160m -Xmx1g",
        "--config=sink process, '', -Xms160m --add-modules=jdk.incubator.vector",
        "-v run sink, '', -Xms160m --add-modules=jdk.incubator.vector",
        "label run, '', -Xms160m --add-modules=jdk.incubator.vector",
        "view eval, '', -Xms160m",
        "sink, -XX:+UseStringDeduplication -XX:ParallelGCThreads=2 -Dname=a-Xms, -Xms160m -Xmx1g",
        "sink, -XX:+UseSerialGC, -Xmx1g",
        "sink, -Xmx96m, -Xmx96m",
        "sink, -Xmx128m, -Xmx128m",
        "sink, -Xmx150000k, -Xmx150000k",
        "sink, -XX:MaxHeapSize=128m, ''"
    })
    void optionsFollowTheCommandAndNoOtherWord(String arguments, String users, String expected) throws Exception {
        assertThat(launch(Map.of("JAVA_OPTS", users), arguments.split(" "))
                        .succeeded()
                        .out()
                        .lines()
                        .filter(option -> option.matches("-Xm[sx].*|--add-modules.*"))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"})
    void aCollectorThatTheUserNamesAnywhereIsTheOnlyOne(String variable) throws Exception {
        assertThat(launch(Map.of(variable, "-XX:+UseG1GC"), "run").succeeded().out())
                .doesNotContain("UseParallelGC");
    }

    @Test
    void theCommandsJarComesFirstAndTheUsersJarsLast() throws Exception {
        Files.createFile(home.resolve("lib/saccade-cli-1.jar"));
        assertThat(launch(Map.of("CLASSPATH", "/my jars/login.jar"), "process")
                        .succeeded()
                        .out()
                        .lines())
                .contains("@/saccade-cli-1.jar:@/a.jar:@/b.jar:/my jars/login.jar".replace("@", home + "/bin/../lib"));
    }

    @Test
    void aFailedRunLeavesNoArchiveAndNamesItsLog() throws Exception {
        Files.createFile(home.resolve("broken"));

        Cli result = launch(Map.of(), "--make-class-archive");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("saccade.jsa.work/log");
        assertThat(archive).doesNotExist();
        assertThat(Path.of(archive + ".work", "log")).isNotEmptyFile();
    }
}
