package dev.saccade.cli.service;

import dev.saccade.cli.metrics.Monitor;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Stats;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.Result;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds the metrics of a sink that runs alone. Beside a processor, that does it. */
record MetricsOutput(Monitor monitor) implements Output {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsOutput.class);

    @Override
    public void accept(Result result) {
        monitor.onTimings(result.timings());
        try {
            result.stats().get().ifPresent(json -> monitor.onStats(Json.read(json, Stats.class)));
        } catch (IllegalArgumentException e) {
            LOG.warn("a stats record is passed over: {}", e.getMessage());
        }
    }
}
