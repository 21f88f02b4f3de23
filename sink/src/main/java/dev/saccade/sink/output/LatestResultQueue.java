package dev.saccade.sink.output;

import dev.saccade.sink.output.RosConverter.TopicMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A queue of ROS messages that keeps only the newest result of each camera, within a limit of memory. Thread-safe. */
final class LatestResultQueue {
    private final long maxBytes;
    /** From the camera that has waited longest. A newer result keeps its camera's place. */
    private final Map<String, List<TopicMessage>> byCamera = new LinkedHashMap<>();

    private long bytes;
    private boolean closed;

    LatestResultQueue(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Returns how many cameras' results were dropped to stay within the limit. A single result is kept at any size. */
    synchronized int put(String camera, List<TopicMessage> messages) {
        List<TopicMessage> replaced = byCamera.put(camera, messages);
        bytes += sizeOf(messages) - (replaced == null ? 0 : sizeOf(replaced));
        int dropped = 0;
        for (; bytes > maxBytes && byCamera.size() > 1; dropped++) {
            removeFirst();
        }
        notifyAll();
        return dropped;
    }

    /** Waits until there is a result to take, or the queue is closed. */
    synchronized void awaitResult() throws InterruptedException {
        while (byCamera.isEmpty() && !closed) {
            wait();
        }
    }

    /** Waits for a result. Returns no messages once the queue is closed and empty. */
    synchronized List<TopicMessage> take() throws InterruptedException {
        awaitResult();
        return byCamera.isEmpty() ? List.of() : removeFirst();
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    private List<TopicMessage> removeFirst() {
        List<TopicMessage> first = Objects.requireNonNull(
                byCamera.remove(byCamera.keySet().iterator().next()));
        bytes -= sizeOf(first);
        return first;
    }

    private static long sizeOf(List<TopicMessage> messages) {
        return messages.stream().mapToLong(TopicMessage::sizeBytes).sum();
    }
}
