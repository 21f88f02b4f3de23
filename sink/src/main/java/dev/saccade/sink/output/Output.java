package dev.saccade.sink.output;

import java.io.IOException;

/** Somewhere for results to go. After a crash, those since the last {@link #flush} come again. */
public interface Output extends AutoCloseable {
    /**
     * Takes the next result. Each camera's come in display order. One whose status is {@code omitted} is no frame, and
     * comes only if it ends its camera's run.
     */
    void accept(Result result) throws IOException;

    /** Whether a mask whose image is gone leaves this output incomplete, and so counts as a loss. */
    default boolean needsEveryImage() {
        return false;
    }

    /** Called between results, several times a second, also while nothing arrives. */
    default void tick() {}

    /** Makes what was accepted safe from a crash of this process. It is also called while nothing arrives. */
    default void flush() throws IOException {}

    /** As {@link #flush}, and safe from a power cut too. */
    default void flushToDisk() throws IOException {
        flush();
    }

    @Override
    default void close() throws IOException {}
}
