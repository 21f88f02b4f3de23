package dev.saccade.sink.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pictures of a {@link StoredFolder}'s masks, from its overlay videos. For one thread at a time. */
public final class StoredOverlay implements AutoCloseable {
    private static final Pattern NAME = Pattern.compile("overlay(-\\d+)?\\.mp4");

    private final List<OverlayReader> videos;
    private final StillImages stills = new StillImages();
    private final boolean matchesMasks;

    /** {@code minFrames} masks are known to have been through the overlay, of {@code masks} in all. */
    StoredOverlay(Path folder, int minFrames, int masks) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            videos = files.map(file -> String.valueOf(file.getFileName()))
                    .filter(NAME.asMatchPredicate())
                    .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                    .map(name -> new OverlayReader(folder.resolve(name)))
                    .toList();
        }
        int frames = videos.stream().mapToInt(OverlayReader::frames).sum();
        // A video does not say which frames it has. If it lacks any, a picture could be shown with another's mask.
        matchesMasks = frames >= minFrames && frames <= masks;
    }

    /** The tinted picture of the mask at an index, as a JPEG file; empty if the overlay is not known to have it. */
    public Optional<byte[]> jpeg(int index, int maxSide) {
        int left = index;
        for (OverlayReader video : matchesMasks ? videos : List.<OverlayReader>of()) {
            if (left < video.frames()) {
                return video.jpeg(left, maxSide, stills);
            }
            left -= video.frames();
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        videos.forEach(OverlayReader::close);
        stills.close();
    }
}
