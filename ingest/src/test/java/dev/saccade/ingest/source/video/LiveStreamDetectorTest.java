package dev.saccade.ingest.source.video;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.video.LiveStreamDetector.Verdict;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streams of 30 frames a second, on a simulated clock. */
class LiveStreamDetectorTest {
    private record Outcome(Verdict verdict, double seconds) {}

    private static Outcome judge(int frames, IntToDoubleFunction arrivalSeconds, IntToDoubleFunction stampSeconds) {
        LiveStreamDetector detector = new LiveStreamDetector();
        Random jitter = new Random(1);
        long nowNs = 0;
        for (int i = 0; i < frames; i++) {
            long dueNs = (long) (arrivalSeconds.applyAsDouble(i) * 1e9);
            nowNs = dueNs > nowNs ? dueNs + jitter.nextInt(20_000_000) : nowNs;
            Verdict verdict = detector.add((long) (stampSeconds.applyAsDouble(i) * 1e9), 5000, nowNs, nowNs);
            if (verdict != Verdict.UNDECIDED) {
                return new Outcome(verdict, nowNs / 1e9);
            }
        }
        return new Outcome(detector.atEnd(nowNs, nowNs), nowNs / 1e9);
    }

    private static Outcome judge(int frames, IntToDoubleFunction arrivalSeconds) {
        return judge(frames, arrivalSeconds, i -> i / 30.0);
    }

    @ParameterizedTest
    @CsvSource({"1.5, 1", "2, 1", "2, 30", "2, 60", "3, 10", "4, 1", "10, 1", "1000, 1"})
    void aDownloadIsARecordingWhateverItsLengthAndTheSizeOfItsWrites(double speed, int framesAtOnce) {
        for (int frames : new int[] {20, 90, 900, 90_000}) {
            Outcome outcome = judge(frames, i -> (i - i % framesAtOnce) / 30.0 / speed);
            assertThat(outcome.verdict()).as("%d frames", frames).isEqualTo(Verdict.RECORDING);
            assertThat(outcome.seconds()).isLessThan(17);
        }
    }

    @Test
    void aHitchDoesNotMakeADownloadLive() {
        assertThat(judge(900, i -> i / 60.0 + (i > 400 ? 0.5 : 0)).verdict()).isEqualTo(Verdict.RECORDING);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 1000, 1, 0.6",
        "0.5, 1000, 1, 0.6",
        "2, 1000, 1, 0.6",
        "25, 1000, 1, 0.7",
        "10, 20, 1, 1.1",
        "3, 2, 1, 4.5",
        "0, 1000, 60, 2.1",
        "6, 1000, 60, 4.1"
    })
    void aCameraIsLiveSoonAfterItsBacklog(double backlogSeconds, double linkSpeed, int framesAtOnce, double bySeconds) {
        Outcome outcome =
                judge(9000, i -> Math.max(i / 30.0 / linkSpeed, (i - i % framesAtOnce) / 30.0 - backlogSeconds));
        assertThat(outcome.verdict()).isEqualTo(Verdict.LIVE);
        assertThat(outcome.seconds()).isLessThan(bySeconds);
    }

    @Test
    void aCameraIsLiveThoughItsTimestampsAreOutOfOrderOrSomewhatFast() {
        assertThat(judge(9000, i -> i / 30.0, i -> (i % 3 == 0 ? i + 2 : i - 1) / 30.0)
                        .verdict())
                .isEqualTo(Verdict.LIVE);
        assertThat(judge(9000, i -> i / 30.0, i -> i / 25.0).verdict()).isEqualTo(Verdict.LIVE);
    }
}
