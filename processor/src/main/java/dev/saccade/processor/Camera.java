package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.hint.Hint;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HintRecord;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/**
 * One camera in one task: the engine's state, and what the processor keeps beside it. Stored big-endian as
 *
 * <pre>
 * byte   version, 1
 * long   when it was last seen, in milliseconds since 1970
 * long   the number for a frame that has none
 * short  length of the run's id
 * bytes  the id, in UTF-8
 * bytes  the engine's state, which has a version of its own
 * </pre>
 */
final class Camera {
    private static final byte VERSION = 1;
    private static final int FIXED_BYTES = 19;

    private final String id;
    private CameraState state;
    private String run = "";
    private long nextFrame;
    private long lastSeenMs;
    private boolean classesPublished;
    /** The numbers of the frames segmented lately, by which a hint's frame is found. */
    private final Deque<Long> recent = new ArrayDeque<>();

    Camera(String id) {
        this.id = id;
        state = new CameraState(id);
    }

    /** Throws {@link IllegalArgumentException} if the bytes are damaged or of a later version. */
    static Camera restore(String id, byte[] stored) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        if (stored.length < FIXED_BYTES
                || in.get() != VERSION
                || stored.length < FIXED_BYTES + in.getChar(FIXED_BYTES - 2)) {
            throw new IllegalArgumentException("the state is damaged, or of a later release");
        }
        Camera camera = new Camera(id);
        camera.lastSeenMs = in.getLong();
        // The first release could store a number that had overflowed.
        camera.nextFrame = Math.max(0, in.getLong());
        byte[] run = new byte[in.getChar()];
        in.get(run);
        camera.run = new String(run, UTF_8);
        camera.state = CameraState.fromBytes(in);
        return camera;
    }

    /** When a stored camera was last seen, without reading the rest. */
    static long lastSeenMs(byte[] stored) {
        return stored.length < FIXED_BYTES ? 0 : ByteBuffer.wrap(stored).getLong(1);
    }

    byte[] toBytes() {
        byte[] runBytes = run.getBytes(UTF_8);
        byte[] stored = state.toBytes(FIXED_BYTES + runBytes.length);
        ByteBuffer.wrap(stored)
                .put(VERSION)
                .putLong(lastSeenMs)
                .putLong(nextFrame)
                .putShort((short) runBytes.length)
                .put(runBytes);
        return stored;
    }

    /** Notes a frame and numbers it. A new run starts afresh, so a file gives the same masks whatever came before. */
    FrameHeaders admit(FrameHeaders headers, long nowMs) {
        if (!headers.run().equals(run)) {
            run = headers.run();
            state = new CameraState(id);
            nextFrame = 0;
            recent.clear();
        }
        lastSeenMs = nowMs;
        return number(headers);
    }

    /** Numbers a record without taking it as part of any run. */
    FrameHeaders number(FrameHeaders headers) {
        long frame = Objects.requireNonNullElse(headers.frame(), nextFrame);
        nextFrame = FrameHeaders.successor(frame);
        return headers.numbered(frame);
    }

    void segmented(long frame) {
        recent.add(frame);
        if (recent.size() > CameraState.HINT_HISTORY_FRAMES) {
            recent.remove();
        }
    }

    /** Applies or undoes a hint, or throws {@link IllegalArgumentException} saying what it lacks. */
    void applyHint(HintRecord hint, int classes) {
        if (hint.id() != null && hint.undo()) {
            state.undoHint(hint.id());
            return;
        }
        if (hint.id() == null
                || hint.x() == null
                || hint.y() == null
                || hint.label() == null
                || hint.label() >= classes) {
            throw new IllegalArgumentException("a hint needs id, x, y and a label below " + classes);
        }
        long given = Objects.requireNonNullElse(hint.frame(), Long.MAX_VALUE);
        state.addHint(Hint.of(hint.id(), hint.label(), hint.x(), hint.y()), (int)
                recent.stream().filter(frame -> frame > given).count());
    }

    /** True once: the camera's classes are published with its first mask in each task. */
    boolean needsClassesPublished() {
        boolean first = !classesPublished;
        classesPublished = true;
        return first;
    }

    String id() {
        return id;
    }

    CameraState state() {
        return state;
    }

    long lastSeenMs() {
        return lastSeenMs;
    }
}
