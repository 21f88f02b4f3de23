package dev.saccade.cli.lifecycle;

/** What a command exits with, if not with 0. */
public final class ExitCode {
    /** The command failed, was stopped before it had finished, or did its work but for some frames. */
    public static final int FAILED = 1;
    /** A mistake in the command, or in a file that it names. */
    public static final int MISTAKE = 2;
    /** The cluster could not be reached, or refused. */
    public static final int CLUSTER = 3;

    private ExitCode() {}
}
