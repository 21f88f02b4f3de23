package dev.saccade.protocol;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.errors.InterruptException;

/** The cluster cannot be reached or refuses something. The message names the cause. */
public final class ClusterException extends RuntimeException {
    /** Adds the innermost cause's own words to the message. */
    public ClusterException(String message, Throwable cause) {
        super(message + ": " + innermost(cause).getMessage(), cause);
    }

    /** A failure with no cause in Kafka's client. */
    public ClusterException(String message) {
        super(message);
    }

    private static Throwable innermost(Throwable error) {
        return error.getCause() == null ? error : innermost(error.getCause());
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
