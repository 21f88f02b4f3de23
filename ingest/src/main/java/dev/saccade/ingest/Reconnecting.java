package dev.saccade.ingest;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A live source that is opened again, with back-off, whenever it fails or ends. */
final class Reconnecting implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(Reconnecting.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

    private final String name;
    private final Supplier<Source> connect;
    private final Pacer pacer;
    private @Nullable Source connection;
    private Duration pause = FIRST_PAUSE;
    private String lastFailure = "";

    Reconnecting(String name, Supplier<Source> connect, Pacer pacer) {
        this.name = name;
        this.connect = connect;
        this.pacer = pacer;
    }

    @Override
    public @Nullable Shot next() {
        while (!Thread.currentThread().isInterrupted()) {
            try {
                if (connection == null) {
                    connection = connect.get();
                }
                Shot shot = connection.next();
                if (shot != null) {
                    recovered();
                    return shot;
                }
                failed("the stream ended");
            } catch (SourceException e) {
                failed(String.valueOf(e.getMessage()));
            }
        }
        return null;
    }

    private void recovered() {
        if (!lastFailure.isEmpty()) {
            LOG.info("{} is sending frames", name);
        }
        lastFailure = "";
        pause = FIRST_PAUSE;
    }

    private void failed(String reason) {
        close();
        if (!reason.equals(lastFailure) && !Thread.currentThread().isInterrupted()) {
            LOG.warn("{}: {}; trying again", name, reason);
        }
        lastFailure = reason;
        pacer.sleep(pause);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
