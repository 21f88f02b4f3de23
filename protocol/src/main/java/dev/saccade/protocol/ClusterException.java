package dev.saccade.protocol;

import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;

/** The cluster cannot be reached or refuses something. The message names the cause. */
public final class ClusterException extends RuntimeException {
    /** Adds the innermost cause's own words to the message, or its type if it has none. */
    public ClusterException(String message, Throwable cause) {
        super(message + ": " + describe(cause), cause);
    }

    /** A failure with no cause in Kafka's client. */
    public ClusterException(String message) {
        super(message);
    }

    private static String describe(Throwable error) {
        Throwable innermost = chain(error).reduce(error, (outer, inner) -> inner);
        return Objects.requireNonNullElseGet(innermost.getMessage(), innermost::toString);
    }

    /** An error, its cause, that one's cause, and so on. */
    public static Stream<Throwable> chain(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
    }

    /** Whether any of its causes is of this type. */
    public boolean isCausedBy(Class<? extends Throwable> type) {
        return chain(this).anyMatch(type::isInstance);
    }

    /** Waits for the cluster's answer; {@code doing} completes "could not". */
    public static <T> T await(Future<T> answer, String doing) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw new ClusterException("could not " + doing, e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
