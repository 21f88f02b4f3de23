package dev.saccade.media.video;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Hands decoded pictures from a processor to a sink in the same process, so that the sink need not decode them again.
 * When it is full the oldest go, and a sink that finds a picture gone decodes it after all. Any thread may use it.
 */
public final class RecentPictures implements AutoCloseable {
    /** Eighty pictures at 1080p: more than a sink is behind, unless it cannot keep up. */
    private static final long MAX_BYTES = 256L << 20;

    private final BooleanSupplier wanted;
    private final Map<Position, Picture> pictures = new LinkedHashMap<>();
    private long bytes;

    private record Position(int partition, long offset) {}

    /** Pictures are kept only while {@code wanted} says that some output shows them. */
    public RecentPictures(BooleanSupplier wanted) {
        this.wanted = wanted;
    }

    /** For a processor or a sink that is alone in its process. */
    public static RecentPictures none() {
        return new RecentPictures(() -> false);
    }

    /**
     * Keeps the picture of the record at an offset, if pictures are wanted. The caller's handle stays the caller's.
     *
     * @return the bytes kept
     */
    public long offer(int partition, long offset, Picture picture) {
        if (!wanted.getAsBoolean()) {
            return 0;
        }
        put(new Position(partition, offset), picture.share());
        return picture.bytes();
    }

    private synchronized void put(Position position, Picture picture) {
        take(position.partition(), position.offset()).ifPresent(Picture::close);
        pictures.put(position, picture);
        bytes += picture.bytes();
        evictTo(MAX_BYTES);
    }

    /** Removes a record's picture, which the caller then closes. A sink calls this for every mask, to free memory. */
    public synchronized Optional<Picture> take(int partition, long offset) {
        Optional<Picture> picture = Optional.ofNullable(pictures.remove(new Position(partition, offset)));
        bytes -= picture.map(Picture::bytes).orElse(0L);
        return picture;
    }

    private void evictTo(long maxBytes) {
        for (Iterator<Picture> oldestFirst = pictures.values().iterator(); bytes > maxBytes; oldestFirst.remove()) {
            try (Picture oldest = oldestFirst.next()) {
                bytes -= oldest.bytes();
            }
        }
    }

    @Override
    public synchronized void close() {
        evictTo(0);
    }
}
