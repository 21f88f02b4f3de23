package dev.saccade.label;

import java.util.function.Supplier;

/** Where a job says how far it has come. */
public interface ProgressLine {
    /** Offers a new text, which is asked for only if it will be shown. */
    void show(Supplier<String> text);

    /** Takes the line away, so that other messages may follow. */
    void clear();
}
