package dev.saccade.processor;

import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where a camera's video decoder is. The decoder itself is not stored, and is rebuilt from here. */
final class VideoPosition {
    /** By offset, the packets that have no result yet. */
    private final NavigableMap<Long, InputFrame> pending = new TreeMap<>();

    private @Nullable Long keyOffset;
    private boolean jumping;
    private boolean changed;
    /** The number after that of the last frame which a drain finished early, until the stream has passed it. */
    private long drainedUpTo;

    void restore(CameraProgress stored) {
        stored.pending().forEach(this::addPending);
        keyOffset = stored.keyOffset();
        jumping = stored.jumping();
    }

    /** The key frame from which the decoder is rebuilt; null if it is waiting for one. */
    @Nullable
    Long keyOffset() {
        return keyOffset;
    }

    void setKeyOffset(OptionalLong offset) {
        Long next = offset.isPresent() ? Long.valueOf(offset.getAsLong()) : null;
        changed |= !Objects.equals(keyOffset, next);
        keyOffset = next;
    }

    /** Whether packets are being passed over on purpose. Those without a picture are then skipped, not rejected. */
    boolean isJumping() {
        return jumping;
    }

    void setJumping(boolean now) {
        changed |= jumping != now;
        jumping = now;
    }

    /** Notes that the frames below a number have had their turn, although some may not have arrived. */
    void drained(long nextNumber) {
        drainedUpTo = nextNumber;
    }

    /** Takes the number of the next frame in display order, and says whether a drain has shown a later one. */
    boolean takeOvertaken(@Nullable Long number) {
        boolean overtaken = number != null && number < drainedUpTo - 1;
        drainedUpTo = overtaken ? drainedUpTo : 0;
        return overtaken;
    }

    void addPending(InputFrame frame) {
        pending.put(frame.offset(), frame);
    }

    boolean isPending(long offset) {
        return pending.containsKey(offset);
    }

    InputFrame removePending(long offset) {
        return Objects.requireNonNull(pending.remove(offset));
    }

    /** A copy, oldest first. */
    List<InputFrame> pending() {
        return List.copyOf(pending.values());
    }

    boolean hasPending() {
        return !pending.isEmpty();
    }

    /** Whether anything but the pending packets has changed since the last call. */
    boolean takeChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }
}
