package dev.saccade.ingest.source.video;

import dev.saccade.media.video.StreamFormat;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Takes frames in decoding order and hands them on in display order, as a decoder does: it holds a few back, and lets
 * the one with the lowest picture order count go first.
 *
 * @param <T> a frame
 */
final class DisplayOrder<T> {
    private final Consumer<T> displayed;
    private final Queue<Held<T>> held = new PriorityQueue<>(Comparator.comparingInt(Held::pictureOrder));
    private final int minHeld;
    private int reorderDepth;
    private long highestOrder = Long.MIN_VALUE;
    private long displayedOrder = Long.MIN_VALUE;

    private record Held<T>(T frame, int pictureOrder) {}

    /**
     * Starts with no frames.
     *
     * @param minHeld how many frames to hold back even if the stream has not needed it so far
     */
    DisplayOrder(int minHeld, Consumer<T> displayed) {
        this.minHeld = minHeld;
        this.displayed = displayed;
    }

    /** Notes that the stream declares this {@link #reorderDepth}. */
    void expectDepth(int depth) {
        reorderDepth = Math.min(StreamFormat.MAX_REORDER_DEPTH, Math.max(reorderDepth, depth));
    }

    /** The most frames that have come, or are declared to come, before one that is shown earlier. */
    int reorderDepth() {
        return reorderDepth;
    }

    void add(T frame, PacketParser.Parsed packet) {
        int order = packet.pictureOrder();
        if (packet.idr() || order == highestOrder || (packet.mayRestartOrder() && order < highestOrder)) {
            restart();
        } else if (order < displayedOrder) {
            // It is too late for its turn. If more could have been held back, they will be from now on.
            expectDepth(minHeld > reorderDepth ? 0 : reorderDepth + 1);
            restart();
        } else {
            expectDepth((int)
                    held.stream().filter(other -> other.pictureOrder() > order).count());
        }
        highestOrder = Math.max(highestOrder, order);
        held.add(new Held<>(frame, order));
        while (held.size() > Math.max(minHeld, reorderDepth)) {
            displayNext();
        }
    }

    /** Hands on every frame, and takes the next to start a new count. */
    void restart() {
        while (!held.isEmpty()) {
            displayNext();
        }
        highestOrder = Long.MIN_VALUE;
        displayedOrder = Long.MIN_VALUE;
    }

    private void displayNext() {
        Held<T> next = held.remove();
        displayedOrder = next.pictureOrder();
        displayed.accept(next.frame());
    }
}
