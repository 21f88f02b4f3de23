package dev.saccade.cli.metrics;

import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.CameraStatus.State;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Supplier;

/** Each camera's connection, read at every scrape, so that a camera which has been removed leaves no series behind. */
record CameraMetrics(Supplier<List<CameraStatus>> cameras) implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        GaugeSnapshot.Builder states = GaugeSnapshot.builder()
                .name("saccade_camera_state")
                .help("1 for the state that the camera is in, and 0 for the others");
        GaugeSnapshot.Builder problems =
                GaugeSnapshot.builder().name("saccade_camera_problem").help("Why the camera is not live");
        GaugeSnapshot.Builder ages = GaugeSnapshot.builder()
                .name("saccade_camera_last_frame_age_seconds")
                .help("The time since the camera's last frame");
        CounterSnapshot.Builder reconnections = CounterSnapshot.builder()
                .name("saccade_camera_reconnections")
                .help("How often frames have come again after the connection was lost");
        for (CameraStatus status :
                cameras.get().stream().limit(Monitor.MAX_CAMERAS).toList()) {
            Labels camera = Labels.of("camera", status.camera());
            for (State state : EnumSet.complementOf(EnumSet.of(State.REMOVED))) {
                states.dataPoint(point(state == status.state() ? 1 : 0, camera.add("state", state.label())));
            }
            if (status.reason() != null) {
                problems.dataPoint(point(1, camera.add("reason", status.reason())));
            }
            if (status.lastFrameAgeMs() != null) {
                ages.dataPoint(point(status.lastFrameAgeMs() / 1000.0, camera));
            }
            reconnections.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(camera)
                    .value((double) status.reconnections())
                    .build());
        }
        return MetricSnapshots.of(states.build(), problems.build(), ages.build(), reconnections.build());
    }

    static GaugeSnapshot.GaugeDataPointSnapshot point(double value, Labels labels) {
        return new GaugeSnapshot.GaugeDataPointSnapshot(value, labels, null);
    }
}
