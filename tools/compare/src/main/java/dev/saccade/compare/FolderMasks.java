package dev.saccade.compare;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.FileOutput;
import dev.saccade.sink.output.StoredFolder;
import dev.saccade.sink.output.StoredOverlay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Lists the masks in an output folder, in one camera's folder, or in one segment. */
public final class FolderMasks {
    private FolderMasks() {}

    /** From the folder that was written first to the one that was written last. */
    public static List<StoredMask> list(Path root) throws IOException {
        List<StoredMask> all = new ArrayList<>();
        for (Path path : StoredFolder.findIn(root).stream()
                .sorted(Comparator.comparingLong(StoredFolder::lastWrittenMs))
                .toList()) {
            List<Timings> segmented = new ArrayList<>();
            StoredFolder folder = new StoredFolder(path, segmented::add);
            segmented.removeIf(timings -> timings.status() != Timings.Status.SEGMENTED);
            FileOutput.Provenance provenance = FileOutput.provenanceOf(path);
            IntStream.range(0, folder.masks())
                    .forEach(index -> all.add(describe(folder, index, segmented.get(index), provenance)));
        }
        return all;
    }

    private static StoredMask describe(
            StoredFolder folder, int index, Timings timings, FileOutput.Provenance provenance) {
        return new StoredMask(
                timings.camera().intern(),
                timings.frame(),
                provenance.topicId(),
                timings.sourcePartition(),
                timings.sourceOffset(),
                provenance.replayed(),
                folder.stats(index)
                        .map(json -> Json.read(json, Stats.class).captureNs())
                        .orElse(null),
                timings.file(),
                folder.classes(index),
                () -> folder.mask(index),
                () -> {
                    try (StoredOverlay overlay = folder.overlay()) {
                        return overlay.jpeg(index, FramePictures.SIDE);
                    }
                });
    }
}
