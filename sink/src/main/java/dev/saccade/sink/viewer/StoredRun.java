package dev.saccade.sink.viewer;

import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.StoredFolder;
import dev.saccade.sink.output.StoredOverlay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the page shows of an output folder, as that was when it was opened. A camera is named after its folder. */
final class StoredRun implements PageData, AutoCloseable {
    private final Path root;
    private final Map<String, Map<String, double[]>> zonesByCamera;
    private final Map<String, StoredCamera> cameras = new TreeMap<>();

    /** The overlay that was read last stays open, since the next frame is most likely of the same. */
    private @Nullable StoredFolder openFolder;

    private @Nullable StoredOverlay overlay;

    StoredRun(Path root, Map<String, Map<String, double[]>> zonesByCamera) throws IOException {
        this.root = root;
        this.zonesByCamera = zonesByCamera;
        Path base = root.toAbsolutePath().normalize();
        for (Path folder : StoredFolder.findIn(root)) {
            Path camera = StoredFolder.cameraFolderOf(folder);
            Path name = base.startsWith(camera) ? camera.getFileName() : base.relativize(camera);
            cameras.computeIfAbsent(String.valueOf(name), any -> new StoredCamera())
                    .add(folder);
        }
    }

    @Override
    public Overview overview(String name, String zone, long position) {
        StoredCamera chosen = cameras.get(name);
        return new Overview(
                Viewer.Host.VIEW,
                null,
                root.toString(),
                cameras.entrySet().stream()
                        .map(entry -> entry.getValue().status(entry.getKey()))
                        .toList(),
                chosen == null ? null : detail(name, chosen, zone, position));
    }

    private Detail detail(String name, StoredCamera camera, String zone, long position) {
        List<Timings> timings = camera.timingsUpTo(position);
        CorrectionList corrections = new CorrectionList();
        timings.forEach(frame -> corrections.accept(frame.hints(), position));
        return new Detail(
                name,
                timings,
                camera.timeline(zone),
                zonesByCamera.getOrDefault(camera.id(), Map.of()),
                corrections.all(),
                camera.correctionNumbers());
    }

    /** A camera's tile shows its first frame. */
    @Override
    public Optional<Snapshot> newest(String camera, long knownSequence, boolean detail) {
        return knownSequence == 0 ? at(camera, 0) : Optional.empty();
    }

    @Override
    public Optional<Snapshot> at(String name, long position) {
        StoredCamera camera = cameras.get(name);
        if (camera == null || position < 0 || position >= camera.masks()) {
            return Optional.empty();
        }
        StoredCamera.Place place = camera.at((int) position);
        Timings timings = place.folder().timings(place.index());
        return place.folder()
                .mask(place.index())
                .map(mask -> new Snapshot(
                        position + 1,
                        position,
                        timings.frame(),
                        "",
                        picture(place).orElse(null),
                        true,
                        mask,
                        null,
                        place.folder().classes(place.index()),
                        timings.hints(),
                        periodMs(camera, (int) position)));
    }

    private synchronized Optional<byte[]> picture(StoredCamera.Place place) {
        if (overlay == null || !place.folder().equals(openFolder)) {
            close();
            overlay = place.folder().overlay();
            openFolder = place.folder();
        }
        return overlay.jpeg(place.index(), SnapshotMaker.DETAIL_SIDE);
    }

    private static @Nullable Double periodMs(StoredCamera camera, int position) {
        long[] captureNs = IntStream.range(position, Math.min(camera.masks(), position + 2))
                .mapToObj(camera::stats)
                .flatMap(json -> json.flatMap(ShareSeries::read).map(Stats::captureNs).stream())
                .mapToLong(Long::longValue)
                .toArray();
        return captureNs.length == 2 ? Double.valueOf((captureNs[1] - captureNs[0]) / 1e6) : null;
    }

    @Override
    public void correct(String camera, HintRecord hint) {
        throw new IllegalArgumentException("A finished run cannot be corrected.");
    }

    @Override
    public synchronized void close() {
        if (overlay != null) {
            overlay.close();
            overlay = null;
        }
    }
}
