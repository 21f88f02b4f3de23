package dev.saccade.ingest.source;

import dev.saccade.net.Causes;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.CameraStatus.State;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Follows one camera's connections, and gives its {@link CameraStatus}. Any thread may use it. */
public final class CameraHealth {
    private final String camera;
    private final Duration maxSilence;
    private final TimeSource time;

    private State state = State.CONNECTING;
    private @Nullable String reason;
    private @Nullable Long lastFrameNanos;
    private boolean mayStall;
    private long reconnections;
    private long failures;

    /** {@code maxSilence} is the longest time between two frames of a camera that works. */
    CameraHealth(String camera, Duration maxSilence, TimeSource time) {
        this.camera = camera;
        this.maxSilence = maxSilence;
        this.time = time;
    }

    /** Notes a frame. Unless it is {@code live}, the next may be read any time later. */
    synchronized void onFrame(boolean live) {
        reconnections += state != State.LIVE && lastFrameNanos != null ? 1 : 0;
        state = State.LIVE;
        reason = null;
        lastFrameNanos = time.nanos();
        mayStall = live;
    }

    /** Notes a connection that could not be made, or was lost, and will be tried again. */
    synchronized void onConnectionFailure(String cause) {
        failures++;
        state = lastFrameNanos != null && cause.contains(Causes.TIMEOUT) ? State.STALLED : State.FAILED;
        reason = cause;
    }

    /** Notes that the source is no longer read. */
    public synchronized void onStop(State last, String why) {
        state = last;
        reason = why;
    }

    /** How many connections could not be made, or were lost. */
    public synchronized long failures() {
        return failures;
    }

    /** Its status now. */
    public synchronized CameraStatus status() {
        Long ageMs = lastFrameNanos == null ? null : Long.valueOf((time.nanos() - lastFrameNanos) / 1_000_000);
        return state == State.LIVE && mayStall && ageMs != null && ageMs > maxSilence.toMillis()
                ? new CameraStatus(camera, State.STALLED, "it is connected, but sends no frames", ageMs, reconnections)
                : new CameraStatus(camera, state, reason, ageMs, reconnections);
    }
}
