package dev.saccade.cli.lifecycle;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.Supplier;

/** A line of progress: rewritten in place on a terminal, and now and then in a log. */
public final class Progress implements AutoCloseable {
    private final PrintWriter out;
    /** The launcher says, since Java cannot tell whether standard error is a terminal. */
    private final boolean terminal = Boolean.getBoolean("saccade.terminal");

    private long shownNanos = System.nanoTime();
    private String shown = "";

    public Progress(PrintWriter out) {
        this.out = out;
    }

    /** Shows the text if it is time for a new line. Only then is the text asked for. */
    public void show(Supplier<String> text) {
        if (System.nanoTime() - shownNanos
                < Duration.ofMillis(terminal ? 250 : 10_000).toNanos()) {
            return;
        }
        shownNanos = System.nanoTime();
        String line = text.get();
        if (!line.equals(shown)) {
            // The cursor goes back to the start, so that a warning takes the line's place.
            out.print(terminal ? line + "\033[K\r" : line + System.lineSeparator());
            out.flush();
            shown = line;
        }
    }

    @Override
    public void close() {
        out.print(terminal ? "\033[K" : "");
        out.flush();
    }
}
