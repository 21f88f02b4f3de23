package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** What a test needs from outside. Without it the test skips, except in CI, where it fails. */
final class Needs {
    static final Path ROOT = Path.of(System.getProperty("saccade.root"));

    private Needs() {}

    static String program(String name) {
        Optional<Path> found = Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), name + " is not on the PATH");
        return found.orElseThrow().toString();
    }

    static String python(String modules) throws Exception {
        String python = program("python3");
        require(
                new ProcessBuilder(python, "-c", "import " + modules).start().waitFor() == 0,
                "python3 lacks " + modules);
        return python;
    }

    /** The library with which {@code faketime} sets one process's wall clock. */
    static String libfaketime() throws Exception {
        return new String(run(program("faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD"), UTF_8).strip();
    }

    static Path shared(String path) {
        Path file = ROOT.resolveSibling("shared").resolve(path);
        require(Files.exists(file), "../shared/" + path + " is not there");
        return file;
    }

    private static void require(boolean present, String reason) {
        if ("true".equals(System.getenv("CI"))) {
            assertThat(present).as(reason).isTrue();
        }
        assumeTrue(present, reason);
    }

    /** Runs a program to its successful end, and returns what it printed. */
    static byte[] run(Object... command) throws Exception {
        Process process = new ProcessBuilder(
                        Arrays.stream(command).map(String::valueOf).toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        process.getOutputStream().close();
        byte[] out = process.getInputStream().readAllBytes();
        assertThat(process.waitFor()).as(Arrays.toString(command)).isZero();
        return out;
    }

    static void eventually(String what, Callable<Boolean> condition) throws Exception {
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(90); !condition.call(); Thread.sleep(50)) {
            assertThat(System.nanoTime()).as(what).isLessThan(end);
        }
    }
}
