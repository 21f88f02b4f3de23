package dev.saccade.processor;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.hint.HintStatus;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.HintResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives one camera's hints to the engine, and words what has become of them. It is not stored. */
final class CameraHints {
    /** The numbers of the frames segmented lately, by which a hint's frame is found. */
    private final Deque<Long> recent = new ArrayDeque<>();

    /** The hints that ended with the last run, until a mask has reported them. */
    private List<HintResult> ofLastRun = List.of();

    /** The ids of the hints that the last mask had; null before this task's first. */
    private @Nullable Set<String> applied;

    private boolean awaitsReport;

    void segmented(long frame) {
        recent.add(frame);
        if (recent.size() > CameraState.HINT_HISTORY_FRAMES + 1) {
            recent.remove();
        }
    }

    /** Forgets the frames so far, when some that came after them are unknown. */
    void forgetFrames() {
        recent.clear();
    }

    /** Starts a run, in which these hints of the last no longer hold. */
    void startRun(List<Hint> dropped) {
        forgetFrames();
        ofLastRun = dropped.stream()
                .map(hint -> result(
                        hint,
                        wasApplied(hint) ? HintResult.State.ENDED : HintResult.State.REFUSED,
                        0,
                        HintResult.NEW_RUN))
                .toList();
    }

    /** Applies or undoes a hint, or throws {@link IllegalArgumentException} saying what it lacks. */
    void apply(HintRecord hint, CameraState state, String runKey, int classes) {
        awaitsReport = true;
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
        boolean ofThisRun = hint.run() == null || FrameHeaders.isKeyOf(runKey, hint.run());
        state.addHint(
                Hint.of(hint.id(), hint.label(), hint.x(), hint.y()),
                ofThisRun ? framesSince(hint.frame()) : Integer.MAX_VALUE);
    }

    /** The largest int for a frame before those that are remembered, which the engine then refuses. */
    private int framesSince(@Nullable Long frame) {
        if (frame == null) {
            return 0;
        }
        int later = 0;
        for (Iterator<Long> newestFirst = recent.descendingIterator(); newestFirst.hasNext(); later++) {
            if (newestFirst.next() <= frame) {
                return later;
            }
        }
        return Integer.MAX_VALUE;
    }

    /** Whether a hint or an undoing has come since the last mask. */
    boolean awaitsReport() {
        return awaitsReport;
    }

    /** Whether a mask is the first that a hint has been applied in, or is over for. */
    boolean isNews(List<HintStatus> statuses) {
        return statuses.stream()
                .anyMatch(status -> status.reason().isPresent()
                        || (status.state() == HintStatus.State.APPLIED && !wasApplied(status.hint())));
    }

    private boolean wasApplied(Hint hint) {
        return applied == null || applied.contains(hint.id());
    }

    /** What the timings of a mask say of the hints. With the camera's {@code last} frame, all end. */
    List<HintResult> report(List<HintStatus> statuses, boolean last) {
        List<HintResult> results = new ArrayList<>(ofLastRun);
        ofLastRun = List.of();
        awaitsReport = false;
        applied = statuses.stream()
                .filter(status -> status.state() == HintStatus.State.APPLIED)
                .map(status -> status.hint().id())
                .collect(Collectors.toSet());
        for (HintStatus status : statuses) {
            HintResult result = result(
                    status.hint(),
                    HintResult.State.valueOf(status.state().name()),
                    status.area(),
                    status.reason()
                            .map(reason -> reason.name().toLowerCase(Locale.ROOT))
                            .orElse(null));
            results.add(last ? result.finished(HintResult.FINISHED) : result);
        }
        return results;
    }

    private static HintResult result(Hint hint, HintResult.State state, float area, @Nullable String reason) {
        return new HintResult(hint.id(), hint.label(), hint.x(), hint.y(), state, area, reason);
    }
}
