package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;

import dev.saccade.ingest.source.SourceException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a live stream's packets as they arrive, on a thread of its own, and hands each out when {@link PlayoutClock}
 * says it is due. Packets wait here still compressed, so a burst costs little memory and is decoded at an even pace.
 */
final class JitterBuffer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JitterBuffer.class);
    /** How long a packet may wait, unless the stream's segments need longer. */
    private static final Duration MAX_DELAY = Duration.ofSeconds(10);
    /** Twenty seconds of 4K at 25 Mbit/s. When this much waits, packets are handed out early. */
    private static final long MAX_BYTES = 64L << 20;
    /** Counted for each packet besides its data, so that tiny ones are bounded too. */
    private static final int PACKET_OVERHEAD_BYTES = 1024;

    private final String camera;
    private final Demuxer demuxer;
    private final Duration maxDelay;
    private final Thread receiver = new Thread(this::receive, "saccade-receive");
    private final CompletableFuture<Boolean> receiverStopped = new CompletableFuture<>();

    /** Guarded by this, as are all the fields below. */
    private final PlayoutClock clock;

    private final Deque<Waiting> queue = new ArrayDeque<>();
    private long bytes;
    private int keyframes;
    private boolean ended;
    private @Nullable RuntimeException failure;
    private boolean warned;

    private record Waiting(AVPacket packet, PlayoutClock.Arrival arrival) {
        boolean isKeyframe() {
            return (packet.flags() & AV_PKT_FLAG_KEY) != 0;
        }
    }

    /** The demuxer is not to be read or closed by anyone else until this is closed. */
    JitterBuffer(String camera, Demuxer demuxer) {
        this.camera = camera;
        this.demuxer = demuxer;
        Duration segmentGap = demuxer.maxSegmentGap();
        maxDelay = Collections.max(List.of(MAX_DELAY, segmentGap));
        clock = new PlayoutClock(maxDelay, !segmentGap.isZero());
        receiver.setDaemon(true);
        receiver.start();
    }

    private void receive() {
        AVPacket packet = av_packet_alloc();
        RuntimeException error = null;
        try {
            while (demuxer.read(packet)) {
                add(packet, demuxer.timestampNs(packet), System.nanoTime());
            }
        } catch (RuntimeException e) {
            error = e;
        } catch (InterruptedException e) {
            LOG.trace("closed", e);
        } finally {
            av_packet_free(packet);
            end(error);
            receiverStopped.complete(true);
        }
    }

    private synchronized void add(AVPacket packet, @Nullable Long timestampNs, long nowNs) throws InterruptedException {
        Waiting waiting = new Waiting(av_packet_clone(packet), clock.arrive(timestampNs, nowNs));
        queue.add(waiting);
        bytes += packet.size() + PACKET_OVERHEAD_BYTES;
        keyframes += waiting.isKeyframe() ? 1 : 0;
        notifyAll();
        while (bytes >= MAX_BYTES) {
            wait();
        }
    }

    private synchronized void end(@Nullable RuntimeException error) {
        ended = true;
        failure = error;
        notifyAll();
    }

    /** Waits until the next packet is due, or returns false at the end. A failure comes after the packets before it. */
    synchronized boolean read(AVPacket packet) {
        try {
            while (!queue.isEmpty() || !ended) {
                skipOverdue();
                long waitNs = queue.isEmpty()
                        ? Long.MAX_VALUE
                        : clock.dueNs(queue.element().arrival()) - System.nanoTime();
                if (waitNs <= 0 || bytes >= MAX_BYTES) {
                    AVPacket due = remove();
                    av_packet_unref(packet);
                    av_packet_move_ref(packet, due);
                    av_packet_free(due);
                    return true;
                }
                TimeUnit.NANOSECONDS.timedWait(this, waitNs);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SourceException("stopped", e);
        }
        if (failure != null) {
            throw failure;
        }
        return false;
    }

    /**
     * Keeps the delay bounded when frames are taken more slowly than they come. Decoding can resume only at a keyframe.
     */
    private void skipOverdue() {
        Waiting oldest = queue.peek();
        long allowedNs = maxDelay.plusSeconds(1).toNanos();
        if (oldest == null
                || System.nanoTime() - oldest.arrival().atNs() <= allowedNs
                || keyframes <= (oldest.isKeyframe() ? 1 : 0)) {
            return;
        }
        do {
            av_packet_free(remove());
        } while (!queue.element().isKeyframe()
                || (keyframes > 1 && clock.dueNs(queue.element().arrival()) < System.nanoTime()));
        if (!warned) {
            LOG.warn("camera {}: frames are over {} s behind, so some are being dropped", camera, maxDelay.toSeconds());
        }
        warned = true;
    }

    private AVPacket remove() {
        Waiting oldest = queue.remove();
        clock.played(oldest.arrival());
        bytes -= oldest.packet().size() + PACKET_OVERHEAD_BYTES;
        keyframes -= oldest.isKeyframe() ? 1 : 0;
        notifyAll();
        return oldest.packet();
    }

    @Override
    public void close() {
        receiver.interrupt();
        // Unlike Thread.join this waits even if the caller is interrupted: the demuxer must not be freed while in use.
        receiverStopped.join();
        synchronized (this) {
            while (!queue.isEmpty()) {
                av_packet_free(remove());
            }
        }
    }
}
