package dev.saccade.bench;

import java.awt.image.Raster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;

/** Single objects in a clip's foreground labels: the connected parts, followed from frame to frame by their overlap. */
final class ObjectTracks {
    private final int width;
    private final int height;
    private final List<List<BitSet>> parts = new ArrayList<>();

    /** An object from some frame on, with its innermost point in that frame. */
    record Track(float x, float y, int first, List<BitSet> frames) {
        BitSet pixels(int frame) {
            return frame - first < frames.size() ? frames.get(frame - first) : new BitSet();
        }
    }

    private ObjectTracks(int width, int height) {
        this.width = width;
        this.height = height;
    }

    static ObjectTracks read(Path folder) throws IOException {
        ObjectTracks tracks = null;
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                Raster raster = ImageIO.read(file.toFile()).getRaster();
                tracks = tracks == null ? new ObjectTracks(raster.getWidth(), raster.getHeight()) : tracks;
                tracks.add(raster.getSamples(0, 0, raster.getWidth(), raster.getHeight(), 0, (int[]) null));
            }
        }
        return tracks;
    }

    private void add(int[] labels) {
        List<BitSet> found = new ArrayList<>();
        for (int seed = 0; seed < labels.length; seed++) {
            BitSet part = new BitSet();
            for (Deque<Integer> open = new ArrayDeque<>(List.of(seed)); !open.isEmpty(); ) {
                int at = open.pop();
                if (labels[at] != 0) {
                    labels[at] = 0;
                    part.set(at);
                    neighbours(at).forEach(open::push);
                }
            }
            if (!part.isEmpty()) {
                found.add(part);
            }
        }
        parts.add(found);
    }

    private IntStream neighbours(int at) {
        return IntStream.of(at % width > 0 ? at - 1 : -1, at % width < width - 1 ? at + 1 : -1, at - width, at + width)
                .filter(other -> other >= 0 && other < width * height);
    }

    /** A frame's objects that stay in view for some frames, and never join or part from one of half their size or more. */
    List<Track> separateObjects(int frame, int minPixels, int minFrames) {
        return parts.get(frame).stream()
                .filter(part -> part.cardinality() >= minPixels)
                .flatMap(part -> follow(frame, part).stream())
                .filter(track -> track.frames().size() > minFrames)
                .toList();
    }

    private Optional<Track> follow(int first, BitSet start) {
        List<BitSet> frames = new ArrayList<>(List.of(start));
        for (int frame = first + 1; frame < parts.size(); frame++) {
            BitSet last = frames.get(frames.size() - 1);
            List<BitSet> next = overlapping(frame, last);
            // What then stays for good, and never moves, is something that the object has put down.
            if (next.isEmpty() || (frames.size() > 1 && isLeftBehind(next.get(0)))) {
                break;
            }
            if (hasRival(next) || hasRival(overlapping(frame - 1, next.get(0)))) {
                return Optional.empty();
            }
            frames.add(next.get(0));
        }
        int middle = innermost(start);
        return Optional.of(new Track(
                (middle % width + 0.5f) / width, (Math.floorDiv(middle, width) + 0.5f) / height, first, frames));
    }

    private boolean isLeftBehind(BitSet part) {
        return part.cardinality() < width * height / 200
                && parts.get(parts.size() - 1).stream()
                        .anyMatch(end -> end.cardinality() < width * height / 200
                                && 2 * overlap(part, end) > part.cardinality());
    }

    private static boolean hasRival(List<BitSet> byOverlap) {
        return byOverlap.size() > 1
                && byOverlap.get(1).cardinality() > 500
                && 2 * byOverlap.get(1).cardinality() > byOverlap.get(0).cardinality();
    }

    private List<BitSet> overlapping(int frame, BitSet part) {
        return parts.get(frame).stream()
                .filter(part::intersects)
                .sorted(Comparator.comparingInt(other -> -overlap(part, other)))
                .toList();
    }

    private static int overlap(BitSet one, BitSet other) {
        return (int) one.stream().filter(other::get).count();
    }

    private int innermost(BitSet part) {
        for (BitSet left = part; ; ) {
            BitSet outer = left;
            BitSet inner = new BitSet();
            outer.stream()
                    .filter(at -> neighbours(at).filter(outer::get).count() == 4)
                    .forEach(inner::set);
            if (inner.isEmpty()) {
                return outer.nextSetBit(0);
            }
            left = inner;
        }
    }
}
