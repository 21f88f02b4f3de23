package dev.saccade.label;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;

/** What the command tells its user: notes and failures as they happen, and a summary. For the command's thread. */
final class Report {
    private final PrintWriter out;
    private final PrintWriter err;
    private int failures;

    Report(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
    }

    void note(String text) {
        // A file's name may hold line breaks, or a terminal's control codes.
        err.println(text.replaceAll("\\p{Cc}", "?"));
    }

    /** Names a photograph or folder that gets no mask. The command goes on, and exits with 1. */
    void failure(Path file, String reason) {
        failures++;
        note("saccade: " + file + ": " + reason);
    }

    boolean hasFailures() {
        return failures > 0;
    }

    void summary(Path folder, int made, int kept) {
        out.println(count(made + kept, "mask") + " in " + folder + ": " + made + " new, " + kept + " up to date"
                + (failures == 0 ? "" : "; " + failures + " failed"));
    }

    static String count(int number, String noun) {
        return String.format(Locale.ROOT, "%d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** Java's commonest file errors give the path as their message, and the cause only in their class. */
    static String reasonOf(IOException error) {
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        } else if (error instanceof NoSuchFileException) {
            return "there is no such file, or it is a link to none";
        } else if (error instanceof FileAlreadyExistsException exists) {
            return exists.getFile() + " is in the way";
        } else if (error instanceof FileSystemException other && other.getReason() != null) {
            return other.getReason();
        }
        return String.valueOf(error.getMessage());
    }
}
