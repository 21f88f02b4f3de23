package dev.saccade.ingest.source;

import dev.saccade.net.Address;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Connects with the first {@linkplain Address#readings reading} of an address that the server accepts, and keeps to
 * that one from then on. If the server refuses all, the failure is the first one's.
 */
final class ReadingChooser implements Supplier<Source> {
    private final Function<Address.Reading, Source> connector;
    private List<Address.Reading> readings;

    ReadingChooser(List<Address.Reading> readings, Function<Address.Reading, Source> connector) {
        this.readings = readings;
        this.connector = connector;
    }

    @Override
    public Source get() {
        SourceException first = null;
        for (Address.Reading reading : readings) {
            try {
                Source connection = connector.apply(reading);
                readings = List.of(reading);
                return connection;
            } catch (SourceException e) {
                if (e.remedy() != SourceException.Remedy.OTHER_READING) {
                    throw e;
                }
                first = Objects.requireNonNullElse(first, e);
            }
        }
        throw Objects.requireNonNull(first);
    }
}
