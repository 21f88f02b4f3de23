package dev.saccade.ingest.source;

import dev.saccade.net.Address;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Connects with the first {@linkplain Address#interpretations interpretation} of an address that the server accepts,
 * and keeps to that one from then on. If the server refuses all, the failure is the first one's.
 */
public final class AddressFallback implements Supplier<Source> {
    private final Function<Address.Interpretation, Source> connector;
    private List<Address.Interpretation> interpretations;

    public AddressFallback(
            List<Address.Interpretation> interpretations, Function<Address.Interpretation, Source> connector) {
        this.interpretations = interpretations;
        this.connector = connector;
    }

    @Override
    public Source get() {
        SourceException first = null;
        for (Address.Interpretation interpretation : interpretations) {
            try {
                Source connection = connector.apply(interpretation);
                interpretations = List.of(interpretation);
                return connection;
            } catch (SourceException e) {
                if (e.remedy() != SourceException.Remedy.OTHER_INTERPRETATION) {
                    throw e;
                }
                first = Objects.requireNonNullElse(first, e);
            }
        }
        throw Objects.requireNonNull(first);
    }
}
