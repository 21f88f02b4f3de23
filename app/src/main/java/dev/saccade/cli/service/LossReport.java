package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.protocol.Losses;
import java.io.PrintWriter;
import java.util.List;

/** What the services of one process could not deliver, for its metrics, its summary and its exit code. */
record LossReport(List<Losses> services) {
    static LossReport of(Losses... services) {
        return new LossReport(List.of(services));
    }

    /** Services in a row each miss the same frames, so the largest count stands for all. */
    long count(Losses.Cause cause) {
        return services.stream().mapToLong(losses -> losses.count(cause)).max().orElse(0);
    }

    /** Prints a line for each kind of loss that there was, and returns the exit code that they call for. */
    int print(PrintWriter out) {
        for (Losses.Cause cause : Losses.Cause.values()) {
            if (count(cause) > 0) {
                out.println("Lost      " + count(cause) + " frames " + cause.description());
            }
        }
        return services.stream().anyMatch(Losses::isFailure) ? ExitCode.FAILED : 0;
    }
}
