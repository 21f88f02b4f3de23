package dev.saccade.cli.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.Sources;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.FileOutput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the masks in an output folder, in one camera's folder, or in one segment. */
public final class FolderMasks {
    private static final String TIMINGS = "timings.jsonl";
    /** The output folder, a camera's, a segment's, and the file. */
    private static final int MAX_DEPTH = 3;

    private static final Pattern LATER_CLASSES = Pattern.compile("classes-from-(\\d{1,18})\\.json");

    private final Path folder;
    private int masks;

    private record Place(int partition, long offset) {}

    private FolderMasks(Path folder) {
        this.folder = folder;
    }

    /** From the folder that was written first to the one that was written last. */
    public static List<StoredMask> list(Path root) throws IOException {
        List<Path> files;
        try (Stream<Path> found = Files.find(
                root, MAX_DEPTH, (path, attributes) -> path.endsWith(TIMINGS), FileVisitOption.FOLLOW_LINKS)) {
            files = found.sorted(Comparator.comparingLong(
                                    (Path file) -> file.toFile().lastModified())
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();
        }
        if (files.isEmpty()) {
            throw new IllegalArgumentException(
                    root + " is no output folder of run, sink or replay: it has no " + TIMINGS);
        }
        List<StoredMask> all = new ArrayList<>();
        for (Path file : files) {
            new FolderMasks(Objects.requireNonNull(file.toAbsolutePath().getParent())).addTo(all);
        }
        return all;
    }

    private void addTo(List<StoredMask> all) throws IOException {
        Map<Place, Long> captureTimes = new HashMap<>();
        forEachLine(
                "stats.jsonl",
                Stats.class,
                stats -> captureTimes.put(new Place(stats.sourcePartition(), stats.sourceOffset()), stats.captureNs()));
        Map<Long, ClassList> laterClasses = laterClasses();
        Path first = folder.resolve("classes.json");
        AtomicReference<@Nullable ClassList> classes = new AtomicReference<>(Files.exists(first) ? read(first) : null);
        FileOutput.Provenance provenance = FileOutput.provenanceOf(folder);
        forEachLine(TIMINGS, Timings.class, timings -> {
            if (timings.status() != Timings.Status.SEGMENTED) {
                return;
            }
            classes.set(laterClasses.getOrDefault(timings.frame(), classes.get()));
            long frame = timings.frame();
            Place place = new Place(timings.sourcePartition(), timings.sourceOffset());
            long index = masks++;
            all.add(new StoredMask(
                    timings.camera().intern(),
                    frame,
                    provenance.topicId(),
                    place.partition(),
                    place.offset(),
                    provenance.replayed(),
                    captureTimes.get(place),
                    timings.file(),
                    classes.get(),
                    () -> readMask(frame, place),
                    () -> overlayPicture(index)));
        });
    }

    /** A last line that cannot be read is still being written, and is left out. */
    private <T> void forEachLine(String name, Class<T> type, Consumer<T> action) throws IOException {
        Path file = folder.resolve(name);
        if (!Files.exists(file)) {
            return;
        }
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            String line = lines.readLine();
            for (int number = 1; line != null; number++) {
                String next = lines.readLine();
                try {
                    action.accept(Json.read(line.getBytes(UTF_8), type));
                } catch (IllegalArgumentException e) {
                    if (next != null) {
                        throw new IllegalArgumentException(file + ", line " + number + ": " + e.getMessage(), e);
                    }
                }
                line = next;
            }
        }
    }

    /** By the first frame that each holds for. */
    private Map<Long, ClassList> laterClasses() throws IOException {
        Map<Long, ClassList> lists = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                Matcher name = LATER_CLASSES.matcher(String.valueOf(file.getFileName()));
                if (name.matches()) {
                    lists.put(Long.valueOf(name.group(1)), read(file));
                }
            }
        }
        return lists;
    }

    private static ClassList read(Path file) throws IOException {
        try {
            return Json.read(Files.readAllBytes(file), ClassList.class);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    /** A mask whose frame number was already taken has its partition and offset in its name. */
    private Optional<byte[]> readMask(long frame, Place place) {
        Path repeated = folder.resolve(
                String.format(Locale.ROOT, "masks/%06d-%d-%d.png", frame, place.partition(), place.offset()));
        Path file =
                Files.exists(repeated) ? repeated : folder.resolve(String.format(Locale.ROOT, "masks/%06d.png", frame));
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException deleted) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file, e);
        }
    }

    /** A folder has no frames but its overlay's, which are known to be its masks' only if there are as many. */
    private Optional<byte[]> overlayPicture(long index) {
        Map<Long, VideoPacket> packets = new LinkedHashMap<>();
        long count = 0;
        try (Source video = Sources.PACKETS
                .open(List.of(folder.resolve("overlay.mp4").toString()))
                .get(0)) {
            for (SourceFrame frame = video.next(); frame != null; frame = video.next(), count++) {
                VideoPacket packet = frame.packet();
                if (packet != null && count <= index) {
                    if (packet.keyFrame()) {
                        packets.clear();
                    }
                    packets.put(count, packet);
                }
            }
        } catch (SourceException noOverlay) {
            return Optional.empty();
        }
        return count == masks ? FramePictures.ofPacket(packets, index) : Optional.empty();
    }
}
