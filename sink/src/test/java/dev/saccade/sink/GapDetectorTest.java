package dev.saccade.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.Losses;
import java.util.Arrays;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GapDetectorTest {
    private static final TopicPartition FRAMES = new TopicPartition("frames", 0);
    /** The offsets of a stream with two B-frames between other frames, in display order. */
    private static final long[] DISPLAY_ORDER = {0, 2, 3, 1, 5, 6, 4, 8, 9, 7};

    private final Losses losses = new Losses();
    private GapDetector gaps = new GapDetector(FRAMES, losses);

    private long lost() {
        return losses.count(Losses.Cause.EXPIRED);
    }

    private void restart() {
        GapDetector old = gaps;
        gaps = new GapDetector(FRAMES, losses);
        gaps.resume(old.nextOffset().orElseThrow(), old.save());
    }

    /** Gives the results from one place in {@link #DISPLAY_ORDER} up to another. */
    private void deliver(int from, int to, long framesStart) {
        for (int i = from; i < to; i++) {
            Long pending = Arrays.stream(DISPLAY_ORDER)
                    .skip(i + 1L)
                    .boxed()
                    .min(Long::compare)
                    .orElse(null);
            gaps.onResult(DISPLAY_ORDER[i], pending, () -> framesStart);
        }
    }

    @Test
    void aNewSinkMissesNothingThatWasGoneBeforeItStarted() {
        gaps.onResult(500, null, () -> 400);
        GapDetector idle = new GapDetector(FRAMES, losses);
        idle.onCaughtUp(30, 70);
        assertThat(lost()).isZero();
        assertThat(gaps.nextOffset()).hasValue(501);
        assertThat(idle.nextOffset()).hasValue(70);
    }

    @Test
    void aNewSinkMayStartAmongReorderedResults() {
        deliver(3, 10, 100);
        assertThat(lost()).isZero();
        assertThat(gaps.hasReached(9)).isTrue();
    }

    @Test
    void theOffsetsOfAProducersTransactionsAreNoLoss() {
        gaps.onResult(0, null, () -> 0);
        gaps.onResult(2, null, () -> 0);
        gaps.onCaughtUp(4, 0);
        gaps.onCaughtUp(4, 4);
        gaps.onResult(4, null, () -> 4);
        assertThat(lost()).isZero();
    }

    @Test
    void framesDeletedBeforeTheyWereSegmentedAreCountedOnceWhicheverShowsThemFirst() {
        gaps.resume(10, "");
        gaps.onResult(25, null, () -> 25);
        assertThat(lost()).isEqualTo(15);
        gaps.onCaughtUp(30, 30);
        gaps.onCaughtUp(30, 30);
        gaps.onResult(30, null, () -> 30);
        assertThat(lost()).isEqualTo(19);
    }

    @Test
    void deletedTimingsCountEvenIfTheirFramesAreStillThere() {
        gaps.resume(10, "");
        gaps.onTimingsExpired();
        gaps.onResult(14, null, () -> 0);
        assertThat(lost()).isEqualTo(4);
        gaps.onTimingsExpired();
        gaps.onCaughtUp(20, 0);
        assertThat(lost()).isEqualTo(9);
    }

    @Test
    void reorderedResultsAreNoLossThoughTheirFramesAreGoneAndTheEndWaitsForTheLast() {
        gaps.onCaughtUp(0, 0);
        for (int i = 0; i < 10; i++) {
            assertThat(gaps.hasReached(9)).isFalse();
            deliver(i, i + 1, 100);
            gaps.onCaughtUp(10, 10);
            restart();
        }
        assertThat(lost()).isZero();
        assertThat(gaps.hasReached(9)).isTrue();
    }

    @Test
    void reorderedResultsNeedNoRequestToTheBroker() {
        gaps.resume(0, "");
        gaps.onResult(1, 0L, () -> {
            throw new AssertionError("the broker was asked");
        });
        gaps.onResult(0, null, () -> {
            throw new AssertionError("the broker was asked");
        });
        assertThat(gaps.nextOffset()).hasValue(2);
    }

    @Test
    void deletedTimingsAreCountedExactlyWhereverTheyFallAmongReorderedResults() {
        for (int from = 0; from < 9; from++) {
            for (int to = from + 1; to < 9; to++) {
                long before = lost();
                gaps = new GapDetector(FRAMES, losses);
                gaps.resume(0, "");
                deliver(0, from, 0);
                restart();
                gaps.onTimingsExpired();
                deliver(to, 10, 0);
                assertThat(lost() - before).as("results %d to %d", from, to).isEqualTo(to - from);
            }
        }
    }

    @Test
    void aResultThatWaitsForLongHoldsBackNeitherIngestNorALaterRunAndHidesNoLoss() {
        gaps.resume(0, "");
        gaps.awaitFrom(1);
        for (long offset = 1; offset < 100; offset++) {
            gaps.onResult(offset, 0L, () -> 0);
        }
        assertThat(gaps.nextOffset()).hasValue(100);
        assertThat(gaps.hasReached(99)).isTrue();
        gaps.onResult(120, 0L, () -> 120);
        restart();
        gaps.onResult(0, null, () -> 120);
        assertThat(lost()).isEqualTo(20);
    }
}
