package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Map;

/** One command's run in this process. */
record Cli(int status, String out, String err) {
    static Cli run(Object... args) {
        return run(Map.of(), args);
    }

    static Cli run(Map<String, String> environment, Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.execute(
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new),
                environment,
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                () -> {});
        return new Cli(status, out.toString(), err.toString());
    }

    Cli succeeded() {
        assertThat(status).as(out + err).isZero();
        return this;
    }
}
