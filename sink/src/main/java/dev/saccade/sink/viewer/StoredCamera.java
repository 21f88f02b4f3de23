package dev.saccade.sink.viewer;

import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.StoredFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One camera's folder on the page: a recording's run, or all of a live camera's segments, one after another. */
final class StoredCamera {
    private final CameraCounts counts = new CameraCounts();

    /** Those that have masks, by the position of their first. */
    private final NavigableMap<Integer, StoredFolder> folders = new TreeMap<>();

    private final Map<String, PageData.Timeline> timelinesByZone = new ConcurrentHashMap<>();
    private final CorrectionNumbers correctionNumbers = new CorrectionNumbers();
    private String id = "";
    private int masks;

    /** A mask's folder, and its index there. */
    record Place(StoredFolder folder, int index) {}

    /** Adds a folder at the end. */
    void add(Path path) throws IOException {
        StoredFolder folder = new StoredFolder(path, timings -> {
            counts.add(timings, null);
            id = timings.camera();
            timings.hints().forEach(hint -> correctionNumbers.add(hint.id()));
        });
        if (folder.masks() > 0) {
            folders.put(masks, folder);
            masks += folder.masks();
        }
    }

    /** The camera's id, from which its folder's name may differ. */
    String id() {
        return id;
    }

    Map<String, Integer> correctionNumbers() {
        return correctionNumbers.all();
    }

    int masks() {
        return masks;
    }

    /** For a position from 0 to below {@link #masks}. */
    Place at(int position) {
        Map.Entry<Integer, StoredFolder> entry = Objects.requireNonNull(folders.floorEntry(position));
        return new Place(entry.getValue(), position - entry.getKey());
    }

    Optional<byte[]> stats(int position) {
        Place place = at(position);
        return place.folder().stats(place.index());
    }

    /** Those of the masks up to a position, for the charts. */
    List<Timings> timingsUpTo(long position) {
        int end = (int) Math.max(0, Math.min(masks, position + 1));
        return IntStream.range(Math.max(0, end - PageData.CHART_FRAMES), end)
                .mapToObj(this::at)
                .map(place -> place.folder().timings(place.index()))
                .toList();
    }

    PageData.Timeline timeline(String zone) {
        PageData.Timeline whole = timelinesByZone.computeIfAbsent("", this::readTimeline);
        return whole.zones().contains(zone) ? timelinesByZone.computeIfAbsent(zone, this::readTimeline) : whole;
    }

    private PageData.Timeline readTimeline(String zone) {
        return ShareSeries.timeline(0, masks, this::stats, zone);
    }

    PageData.Status status(String name) {
        return counts.status(name, "", PageData.Condition.FINISHED, 0, null, null);
    }
}
