package dev.saccade.sink.output;

import java.io.IOException;

/** Somewhere for results to go. After a crash, those since the last {@link #flush} come again. */
public interface Output extends AutoCloseable {
    /** Takes the next result. Each camera's come in order. */
    void accept(Result result) throws IOException;

    /** Makes what was accepted safe from a crash of this process. It is also called while nothing arrives. */
    default void flush() throws IOException {}

    @Override
    default void close() throws IOException {}
}
