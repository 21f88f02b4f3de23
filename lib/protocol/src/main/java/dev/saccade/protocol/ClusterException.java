package dev.saccade.protocol;

import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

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

    private ClusterException(ClusterException original, String advice) {
        super(original.getMessage() + "; " + advice, original.getCause());
    }

    /** The same failure, with what to do about it. */
    ClusterException withAdvice(String advice) {
        return new ClusterException(this, advice);
    }

    private static String describe(Throwable error) {
        if (chain(error).anyMatch(AuthorizationException.class::isInstance)) {
            return "this account is not authorised"
                    + chain(error)
                            .flatMap(ClusterException::refusedResource)
                            .findFirst()
                            .orElse("")
                    + "; `saccade topics` prints the topics and ACLs that each service needs";
        }
        Throwable innermost = chain(error).reduce(error, (outer, inner) -> inner);
        return Objects.requireNonNullElseGet(innermost.getMessage(), innermost::toString);
    }

    /** An admin client's refusal names nothing, so there the message says what was asked for. */
    private static Stream<String> refusedResource(Throwable error) {
        if (error instanceof TopicAuthorizationException topic
                && !topic.unauthorizedTopics().isEmpty()) {
            return Stream.of(" for the topic " + String.join(", ", new TreeSet<>(topic.unauthorizedTopics())));
        } else if (error instanceof GroupAuthorizationException group && group.groupId() != null) {
            return Stream.of(" for the group " + group.groupId());
        }
        return Stream.empty();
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
