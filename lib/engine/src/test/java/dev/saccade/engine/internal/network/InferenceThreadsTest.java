package dev.saccade.engine.internal.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class InferenceThreadsTest {
    private final ManualExecutor workers = new ManualExecutor();

    @Test
    void aTaskIsDueAfterThoseAheadOfItOnTheWorkerThatIsFreeFirst() {
        try (InferenceThreads threads = new InferenceThreads(workers, 2)) {
            assertThat(Stream.of(100, 30, 50, 10)
                            .map(nanos ->
                                    threads.submit(() -> 0, 1, 1000, nanos).dueNanos()))
                    .containsExactly(1100L, 1030L, 1080L, 1090L);
        }
    }

    @Test
    void aFullQueueHoldsBackTheNextTaskUntilOneIsCancelledOrEnds() throws InterruptedException {
        try (InferenceThreads threads = new InferenceThreads(workers, 1)) {
            Future<Integer> first = threads.submit(() -> 0, InferenceThreads.MAX_QUEUED_BYTES, 0, 0)
                    .result();
            Thread next = new Thread(() -> threads.submit(() -> 0, 1, 0, 0));
            next.start();
            while (next.getState() == Thread.State.RUNNABLE || next.getState() == Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            assertThat(next.getState()).isEqualTo(Thread.State.WAITING);
            first.cancel(false);
            next.join();
        }
    }

    @Test
    void closingCancelsWhatIsQueuedAndRefusesMore() {
        InferenceThreads threads = new InferenceThreads(workers, 1);
        Future<Integer> queued = threads.submit(() -> 0, 1, 0, 0).result();
        threads.close();
        assertThat(queued.isCancelled()).isTrue();
        assertThatThrownBy(() -> threads.submit(() -> 0, 1, 0, 0)).hasMessageContaining("closed");
    }
}
