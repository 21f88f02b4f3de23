package dev.saccade.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.Losses;
import org.junit.jupiter.api.Test;

class GapDetectorTest {
    private final Losses losses = new Losses();
    private final GapDetector gaps = new GapDetector("frames", losses);

    private long lost() {
        return losses.count(Losses.Cause.EXPIRED);
    }

    @Test
    void aNewSinkMissesNothingThatWasGoneBeforeItStarted() {
        gaps.onResult(0, 500, () -> 400);
        gaps.onCaughtUp(1, 30, 70);
        assertThat(lost()).isZero();
        assertThat(gaps.nextOffsets()).containsEntry(0, 501L).containsEntry(1, 70L);
    }

    @Test
    void theOffsetsOfAProducersTransactionsAreNoLoss() {
        gaps.onResult(0, 0, () -> 0);
        gaps.onResult(0, 2, () -> 0);
        gaps.onCaughtUp(0, 4, 0);
        gaps.onCaughtUp(0, 4, 4);
        gaps.onResult(0, 4, () -> 4);
        assertThat(lost()).isZero();
    }

    @Test
    void framesDeletedBeforeTheyWereSegmentedAreCountedOnceWhicheverShowsThemFirst() {
        gaps.resume(0, 10);
        gaps.onResult(0, 25, () -> 25);
        assertThat(lost()).isEqualTo(15);
        gaps.onCaughtUp(0, 30, 30);
        gaps.onCaughtUp(0, 30, 30);
        gaps.onResult(0, 30, () -> 30);
        assertThat(lost()).isEqualTo(19);
    }

    @Test
    void deletedTimingsCountEvenIfTheirFramesAreStillThere() {
        gaps.resume(0, 10);
        gaps.onTimingsExpired(0);
        gaps.onResult(0, 14, () -> 0);
        assertThat(lost()).isEqualTo(4);
        gaps.onTimingsExpired(0);
        gaps.onCaughtUp(0, 20, 0);
        assertThat(lost()).isEqualTo(9);
    }
}
