package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Each camera's records that have been fetched from the frames topic and not yet processed. From them a processor,
 * which sees one record at a time, can tell that a later frame is waiting, without trusting any clock.
 */
final class NewestFrames {
    /**
     * A jump also gives up the pictures that the decoder holds, so it pays only when this many packets are waiting:
     * about half a second of video.
     */
    private static final int MIN_PACKETS_TO_JUMP = 10;

    /** A producer that is less far ahead may be waiting for results before it sends more. */
    private static final int MIN_LAG = 64;

    private final Map<Integer, Map<ByteBuffer, Waiting>> byPartition = new HashMap<>();

    /** The partitions on which the broker had many further records at the last poll. */
    private final Set<Integer> lagging = new HashSet<>();

    private static final class Waiting {
        final NavigableSet<Long> offsets = new TreeSet<>();
        /** By run, since two producers may share a camera id, and one's frames cannot stand in for the other's. */
        final Map<String, Newest> runs = new HashMap<>();
    }

    private static final class Newest {
        long keyFrame = -1;
        /** The newest record that is to get a mask, and the key frame from which it can be decoded. */
        long frame = -1;

        long keyOfFrame = -1;
    }

    /**
     * What waits behind a record.
     *
     * @param hasLaterFrame whether a later record of its camera is to get a mask
     * @param allowsJump whether the camera is far behind, and its newest frame can be decoded without this record
     */
    record Backlog(boolean hasLaterFrame, boolean allowsJump) {
        static final Backlog NONE = new Backlog(false, false);
    }

    /** Notes a record: whether it is to get a mask, and whether video decoding can start at it. */
    synchronized void fetched(
            int partition, byte @Nullable [] key, String run, long offset, boolean selected, boolean keyFrame) {
        Waiting waiting = cameras(partition).computeIfAbsent(wrap(key), camera -> new Waiting());
        waiting.offsets.add(offset);
        Newest newest = waiting.runs.computeIfAbsent(run, unused -> new Newest());
        if (keyFrame) {
            newest.keyFrame = Math.max(newest.keyFrame, offset);
        }
        if (selected && offset > newest.frame) {
            newest.frame = offset;
            newest.keyOfFrame = newest.keyFrame;
        }
    }

    /** Notes that a record is being processed. Taking a camera's newest forgets the camera. */
    synchronized Backlog take(int partition, byte @Nullable [] key, String run, long offset) {
        Waiting waiting = cameras(partition).get(wrap(key));
        if (waiting == null) {
            return Backlog.NONE;
        }
        waiting.offsets.headSet(offset, true).clear();
        if (waiting.offsets.isEmpty()) {
            cameras(partition).remove(wrap(key));
        }
        Newest newest = waiting.runs.getOrDefault(run, new Newest());
        if (Math.max(newest.frame, newest.keyFrame) <= offset) {
            waiting.runs.remove(run);
        }
        return new Backlog(
                newest.frame > offset, newest.keyOfFrame > offset && waiting.offsets.size() >= MIN_PACKETS_TO_JUMP);
    }

    synchronized boolean isWaiting(int partition, String camera) {
        return cameras(partition).containsKey(wrap(camera.getBytes(UTF_8)));
    }

    /** Whether any camera's record is. */
    synchronized boolean isWaiting(int partition) {
        return !cameras(partition).isEmpty();
    }

    /** Notes how many of a partition's offsets a poll has left unfetched. */
    synchronized void setLag(int partition, long offsets) {
        if (offsets >= MIN_LAG) {
            lagging.add(partition);
        } else {
            lagging.remove(partition);
        }
    }

    /** Whether many more records follow those that have been fetched. */
    synchronized boolean isLagging(int partition) {
        return lagging.contains(partition);
    }

    private Map<ByteBuffer, Waiting> cameras(int partition) {
        return byPartition.computeIfAbsent(partition, unused -> new HashMap<>());
    }

    private static ByteBuffer wrap(byte @Nullable [] key) {
        return ByteBuffer.wrap(key == null ? new byte[0] : key);
    }

    /** Forgets the cameras of a partition that has gone to another processor. */
    synchronized void forget(int partition) {
        byPartition.remove(partition);
        lagging.remove(partition);
    }
}
